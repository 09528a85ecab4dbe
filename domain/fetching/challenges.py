"""Recognises the page with which a firewall asks a visitor to prove that they are no robot."""

import re
from collections.abc import Mapping

_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
_TITLES = re.compile(
    r"(?:just a moment|one moment, please|しばらくお待ちください|attention required! \| cloudflare"
    r"|checking your browser\b.*|ddos-guard|human verification|pardon our interruption"
    r"|vercel security checkpoint|making sure you're not a bot|are you (?:a )?(?:human|robot))"
    r"[.…!?]*",
    re.IGNORECASE,
)
_MOST_LINKS = 5  # an article under such a title has the site's navigation


def announces_challenge(status: int, headers: Mapping[str, str]) -> bool:
    # DataDome marks every response that it has seen.
    return any(name in headers for name in _HEADERS) or (status >= 400 and "x-datadome" in headers)


def looks_like_challenge(title: str, links: int) -> bool:
    return links <= _MOST_LINKS and bool(_TITLES.fullmatch(" ".join(title.split())))
