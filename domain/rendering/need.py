"""Which pages a browser can run, and the rule of `--render auto` for those that need one."""

import re

from nitpicker.domain.archive.page import is_failure
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.outline import visible_lines
from nitpicker.domain.fetching.visits import Response

_LEAST_TEXT = 200
_SCRIPT_TYPES = re.compile(r"|module|.*(?:java|ecma)script.*", re.IGNORECASE)
_MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,app-root,[ng-view],[ui-view],main"
_TEMPLATES_AND_LAZY_IMAGES = "[ng-app],[v-cloak],img[data-src],img[data-srcset],img[data-lazy-src]"
_WRITES_OR_LEAVES = re.compile(
    r"\bdocument\.write(?:ln)?\s*\("
    r"|\blocation\.(?:replace|assign)\s*\("
    r"|\b(?:location\.href|(?:window|document|top|self)\.location)\s*=(?!=)"
)
_SANDBOX = re.compile(r"(?:^|[;,])\s*sandbox\b([^;,]*)")


def can_be_rendered(response: Response) -> bool:
    """Whether a browser can run a page. A sandbox without scripts would stop ours too."""
    sandboxes = _SANDBOX.findall(response.headers.get("content-security-policy", "").lower())
    allows_scripts = all("allow-scripts" in allowed for allowed in sandboxes)
    return bool(response.body) and allows_scripts and not is_failure(response.status)


def needs_browser(root: Element) -> bool:
    """Judge the HTML that the server sent. This consumes the document."""
    scripts = [
        script
        for script in root.css("script")
        if _SCRIPT_TYPES.fullmatch((script.attributes.get("type") or "").strip())
    ]
    return bool(scripts) and (
        not root.css("a[href]")
        or bool(root.css(_TEMPLATES_AND_LAZY_IMAGES))
        or any(map(_is_empty, root.css(_MOUNT_POINTS)))
        or any(_WRITES_OR_LEAVES.search(script.text()) for script in scripts)
        or sum(map(len, visible_lines(root))) < _LEAST_TEXT
    )


def _is_empty(element: Element) -> bool:
    return not element.text().strip() and not element.css("img")
