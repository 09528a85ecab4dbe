"""The selectors of a stylesheet, as queries that a parser without a browser can answer."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

_GROUPING_RULES = ("media", "supports", "layer", "container", "starting-style")
_OF_THE_MARKUP = ("not", "is", "where", "has", "root", "empty", "nth-", "first-", "last-", "only-")
_PSEUDO_ELEMENTS = ("first-line", "first-letter")
_ALWAYS, _NEVER = ":is(*)", ":not(*)"


class Selector(NamedTuple):
    """A query, and the `.classes` and `#ids` without which it matches nothing on a page."""

    query: str
    needs: frozenset[str]


class ScopedStyles(Exception):
    """An `@scope` rule, whose selectors mean nothing on their own."""


@lru_cache(maxsize=256)
def selectors_of(css: bytes) -> tuple[Selector, ...]:
    """Return those that ask for more than the names of elements."""
    import tinycss2

    rules, _ = tinycss2.parse_stylesheet_bytes(css, skip_comments=True, skip_whitespace=True)
    return tuple(dict.fromkeys(_selectors(rules, None)))


def _selectors(rules: Sequence[Any], outer: Sequence[Any] | None) -> Iterator[Selector]:
    import tinycss2

    for rule in rules:
        parent = outer
        if rule.type == "qualified-rule":
            listed = [_unnested(one, outer) for one in _listed(rule.prelude)]
            for tokens in listed:
                yield from _queries(tokens)
            if not any(token.type == "{} block" for token in rule.content):
                continue
            whole = ",".join(map(tinycss2.serialize, listed))
            parent = tinycss2.parse_component_value_list(f":is({whole})")
        elif rule.type != "at-rule" or not rule.content:
            continue
        elif rule.lower_at_keyword == "scope":
            raise ScopedStyles
        elif rule.lower_at_keyword not in _GROUPING_RULES:
            continue
        yield from _selectors(tinycss2.parse_blocks_contents(rule.content, True, True), parent)


def _listed(prelude: Sequence[Any]) -> list[list[Any]]:
    runs = groupby(prelude, lambda token: token == ",")
    return [list(tokens) for is_comma, tokens in runs if not is_comma]


def _unnested(tokens: list[Any], outer: Sequence[Any] | None) -> list[Any]:
    import tinycss2

    if outer is None:
        return tokens
    text = tinycss2.serialize(tokens)
    text = text if "&" in text else f"& {text}"
    return list(tinycss2.parse_component_value_list(text.replace("&", tinycss2.serialize(outer))))


def _queries(tokens: Sequence[Any]) -> Iterator[Selector]:
    """Yield the queries of a selector.

    A state such as `:checked` follows from attributes, so both of its outcomes are asked.
    """
    needs = {f"#{token.value}" for token in tokens if token.type == "hash"}
    needs |= {
        f".{name.value}"
        for dot, name in zip(tokens, tokens[1:], strict=False)
        if dot == "." and name.type == "ident"
    }
    for state in (_ALWAYS, _NEVER):
        query = _query(tokens, state).strip()
        if any(sign in query.replace(_ALWAYS, "").replace(_NEVER, "") for sign in ".#[:+~"):
            yield Selector(query, frozenset(name.lower() for name in needs))


def _query(tokens: Sequence[Any], state: str) -> str:
    query, colons = "", 0
    for token in tokens:
        if token == ":":
            colons += 1
            continue
        name = getattr(token, "lower_name", None) or getattr(token, "lower_value", "")
        if not colons:
            query += token.serialize()
        elif colons > 1 or name in _PSEUDO_ELEMENTS:
            query += _ALWAYS
        elif not name.startswith(_OF_THE_MARKUP):
            query += state
        elif token.type == "function":
            query += f":{name}({_query(token.arguments, state)})"
        else:
            query += f":{name}"
        colons = 0
    return query
