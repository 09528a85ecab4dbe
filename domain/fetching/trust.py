"""Which validators of a site are believed. Trust is kept for each kind of URL on each origin."""

import re
from collections.abc import Container

from nitpicker.domain.archive.page import Validators
from nitpicker.domain.urls import origin_of, path_of

_EXTENSION = re.compile(r"\.[a-z0-9]{1,5}$")


def kind_of(url: str, is_page: bool) -> str:
    """Return the kind of URL that shares this one's trust.

    Pages are one kind, and so are the files of each extension. Other software serves each.
    """
    if is_page:
        return f"{origin_of(url)} pages"
    extension = _EXTENSION.search(path_of(url).lower())
    return f"{origin_of(url)} {extension[0] if extension else 'other'} files"


def trusted_validators(
    validators: Validators, url: str, is_page: bool, distrusted: Container[str]
) -> Validators:
    """Leave out what would let a distrusted server answer 304. `distrusted` may hold origins."""

    def is_doubted(url: str, is_page: bool) -> bool:
        return origin_of(url) in distrusted or kind_of(url, is_page) in distrusted

    if is_doubted(url, is_page):
        validators = unconditional(validators)
    loaded = (
        file._replace(etag=None, last_modified=None) if is_doubted(file.url, False) else file
        for file in validators.loaded
    )
    return validators._replace(loaded=tuple(loaded))


def unconditional(validators: Validators) -> Validators:
    """Drop the validators that a server would be sent.

    The digest stays, since it is our own and spares the parsing of an unchanged page.
    """
    return validators._replace(etag=None, last_modified=None)
