"""What a run is asked to start from."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nitpicker.application.crawling.planning import with_auth_from, with_auth_of_roots
from nitpicker.application.history.lookup import starts_of
from nitpicker.domain.config.settings import Options
from nitpicker.domain.config.url_secrets import MASK
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import host_of, readable
from nitpicker.domain.urls.ordering import natural_key
from nitpicker.domain.urls.typed_urls import is_url, typed_address

_ADDRESS_OF_A_FOLDER = "http://site.localhost/"


class Starts(NamedTuple):
    """The start of a run, as the user gave it.

    `typed` are roots, or one folder, or a list of pages. `inventory` is what the server holds.
    `file_options` are a site file's options. Its starts then replace those of an archive. `claim`
    lets that file refuse the archive, or mark it as its own, before any request.
    """

    typed: Sequence[str] = ()
    is_list: bool = False
    inventory: Sequence[str] | None = None
    file_options: Options | None = None
    claim: Callable[[Workspace], None] = lambda _: None


def resolved(starts: Starts, options: Options) -> tuple[dict[str, str], Options]:
    """Return how to request each start URL, and the options with what the starts imply."""
    typed = list(starts.typed)
    if not typed:
        raise UsageError("the list has no URL")
    if not starts.is_list and is_folder(typed[0]):
        options = replace(options, folder=typed[0])
        typed[0] = (options.base_url or _ADDRESS_OF_A_FOLDER).rstrip("/") + "/"
    elif options.base_url and not options.folder:
        raise UsageError(
            "--base-url is the address of a folder, as in: crawl ./dist --base-url URL"
        )
    addresses = [typed_address(text, None, bool(options.disable_queries)) for text in typed]
    spellings = {address.url: address.request for address in addresses}
    if not starts.is_list:
        return spellings, with_auth_of_roots(typed, addresses[0].url, options)
    listed = sorted(spellings, key=natural_key)
    options = with_auth_from(typed, listed[0], replace(options, recursive=False))
    return {url: spellings[url] for url in listed}, options


def is_folder(text: str) -> bool:
    """Whether a start names a folder.

    A name that could be a host is one, even if a folder has it too.
    """
    return not is_url(text) and (text.startswith((".", "/")) or os.path.isdir(text))


def restart_from(
    work: Workspace, starts: Starts, options: Options
) -> tuple[dict[str, str], Options]:
    """Add roots to an archive, or give it those of its site file."""
    known, saved = starts_of(work), work.properties.options()
    if starts.typed and is_folder(starts.typed[0]):
        options = replace(options, base_url=options.base_url or known[0])
    job = None if starts.file_options else work.properties.deliveries().site_file
    if job and (masked := next((url for url in known if MASK in url), None)):
        raise UsageError(
            f"the secret in {readable(masked)} is not stored; use `nitpicker run` with {job}"
        )
    if not starts.typed:
        return {}, options
    if starts.is_list != work.settings.from_list:
        made = "a list of pages" if work.settings.from_list else "a start URL"
        raise UsageError(f"{work.path} was crawled from {made}, and cannot change to the other")
    if starts.file_options is None:
        typed = starts._replace(typed=[known[0], *starts.typed])
        spellings, options = resolved(typed, options)
        del spellings[known[0]]
        saved.starts = list(dict.fromkeys([*known, *spellings]))
    else:
        spellings, options = resolved(starts, options)
        if {*map(host_of, known)}.isdisjoint(map(host_of, spellings)):
            raise NitpickerError(
                f"{work.path} is an archive of {readable(known[0])}; for another site, name "
                "another archive"
            )
        saved.starts, saved.folder = list(spellings), None
    work.properties.save_options(saved)
    return spellings, options
