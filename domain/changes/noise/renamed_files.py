"""A page that names a file anew has not changed. At most the file has."""

from nitpicker.domain.archive.changes import PAIR_NAMES, Change, Noise
from nitpicker.domain.changes.harm.broken import is_broken
from nitpicker.domain.changes.noise.survey import Candidate, Survey
from nitpicker.domain.urls.asset_names import is_asset, without_version

_LOADED = ("images", "media", "scripts", "stylesheets", "og_image")


def renamed(survey: Survey, case: Candidate) -> str:
    """The rule for a file under a new name.

    Its bytes are the same, or its own event tells how they differ.
    """
    (old, new), change = case.change.urls, case.change
    if case.swap or not (old and new and old != new and names_a_file(change)):
        return ""
    before, after = survey.evidence.before, survey.evidence.after
    is_same_text = change.field not in PAIR_NAMES or change.texts[0] == change.texts[1]
    if not is_same_text or is_broken(new, after) != is_broken(old, before):
        return ""
    old_file, new_file = before.file(old), after.file(new)
    if not (old_file and new_file and old_file.digest and new_file.digest):
        return ""
    is_same_name = without_version(old) == without_version(new)
    if old_file.digest == new_file.digest:
        # A visitor sees the name of what is linked.
        return Noise.SAME_BYTES if is_same_name or change.field != "links" else ""
    return Noise.NEW_VERSION if is_same_name else ""


def names_a_file(change: Change) -> bool:
    return change.field in _LOADED or (change.field == "links" and is_asset(change.urls[1]))
