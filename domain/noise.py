"""Query parameters that differ from one response to the next without meaning anything."""

import re

_TOKEN = re.compile(
    r".*(?:csrf|xsrf|nonce).*|_token|authenticity_token|form_key|sesskey|phpsessid|jsessionid",
    re.IGNORECASE,
)
_CACHE_BUSTER = re.compile(
    r"(?:_+|v|ver|version|rev|build|hash|t|ts|time|timestamp|date|cb|cache\w*|bust\w*|nocache"
    r"|r|rand|random|expires|signature|x-amz-[\w-]+)=.*|[\d._a-f-]{4,}=?",
    re.IGNORECASE,
)
_ASSET = re.compile(
    r"\.(?:avif|css|gif|ico|jpe?g|m?js|mp[34]|pdf|png|svg|web[mp]|woff2?|zip|docx?|xlsx?|pptx?)$",
    re.IGNORECASE,
)


def stable_url(url: str, asset: bool = False) -> str:
    """Drop CSRF tokens and nonces and, from an asset's URL, cache busters."""
    path, _, query = url.partition("?")
    if not query:
        return url
    asset = asset or _ASSET.search(path) is not None
    kept = [
        field
        for field in query.split("&")
        if not _TOKEN.fullmatch(field.partition("=")[0])
        and not (asset and _CACHE_BUSTER.fullmatch(field))
    ]
    return f"{path}?{'&'.join(kept)}" if kept else path
