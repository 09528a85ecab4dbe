"""A page that names a file anew has not changed. At most the file has."""

from nitpicker.domain.archive.changes import PAIR_NAMES, Change, Noise
from nitpicker.domain.changes.harm import is_broken
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.urls.asset_names import is_asset, without_cache_busters, without_version

_LOADED = ("images", "media", "scripts", "stylesheets", "og_image")


def renaming(change: Change, before: SiteState, after: SiteState) -> str:
    """Return the reason to set a change aside, or nothing."""
    old, new = change.urls
    is_file = change.field in _LOADED or (change.field == "links" and is_asset(new))
    is_same_text = change.field not in PAIR_NAMES or change.texts[0] == change.texts[1]
    if not (old and new and old != new and is_file and is_same_text):
        return ""
    if is_broken(new, after) != is_broken(old, before):
        return ""
    is_same_name = without_version(old) == without_version(new)
    old_file, new_file = before.file(old), after.file(new)
    if not (old_file and new_file and old_file.digest and new_file.digest):
        is_buster = without_cache_busters(old) == without_cache_busters(new)
        return Noise.CACHE_BUSTER if is_buster else ""
    if old_file.digest == new_file.digest:
        # A visitor sees the name of what is linked.
        return Noise.SAME_BYTES if is_same_name or change.field != "links" else ""
    return Noise.NEW_VERSION if is_same_name else ""
