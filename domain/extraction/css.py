"""The URLs that a piece of CSS loads."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_MAY_LOAD = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE)
_TAKE_STRINGS = ("url", "src", "image-set", "-webkit-image-set")
# Their URLs are names or conditions, and are never fetched.
_NOT_LOADING = ("namespace", "document", "-moz-document", "supports")


def css_urls(css: str) -> tuple[str, ...]:
    """Return each reference once, as it is written. Parts of the same document are left out."""
    return _parsed_urls(css) if _MAY_LOAD.search(css) else ()


def css_imports(css: str) -> list[str]:
    import tinycss2

    rules = tinycss2.parse_stylesheet(css, True, True) if "@import" in css.lower() else ()
    imports = (
        rule for rule in rules if rule.type == "at-rule" and rule.lower_at_keyword == "import"
    )
    return [url for rule in imports for url in _urls(rule.prelude, takes_strings=True)]


@lru_cache(maxsize=64)  # a template repeats its styles on every page
def _parsed_urls(css: str) -> tuple[str, ...]:
    import tinycss2

    found = (url.strip() for url in _urls(tinycss2.parse_component_value_list(css, True)))
    return tuple(dict.fromkeys(url for url in found if url and not url.startswith("#")))


def _urls(tokens: list[Any], takes_strings: bool = False) -> Iterator[str]:
    waiting = [(tokens, takes_strings)]
    while waiting:
        tokens, takes_strings = waiting.pop()
        at_rule = ""
        for token in tokens:
            if token.type == "at-keyword":
                at_rule = token.lower_value
            elif token == ";" or token.type == "{} block":
                at_rule = ""
            if at_rule in _NOT_LOADING:
                continue
            is_named = token.type == "string" and (takes_strings or at_rule == "import")
            if token.type == "url" or is_named:
                yield token.value
            elif token.type == "function":
                waiting.append((token.arguments, token.lower_name in _TAKE_STRINGS))
            elif token.type.endswith("block"):
                waiting.append((token.content, False))
