"""One message in place of those of several sites."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from nitpicker.domain.reporting.text import shortened
from nitpicker.domain.sites.message import Message
from nitpicker.domain.text.words import Words

_LONGEST_LINES = (280, 140)  # the second is for a digest that does not fit whole
_FIRST_ALARMS = 3  # their first lines count for more than the names of sites that are well
_TITLE = -1

_Line = tuple[int, int]  # a message, and a line of it or its title


class Digest(NamedTuple):
    """The joined message.

    `told` has the places of the messages that it names. The others found no room.
    """

    title: str
    body: str
    is_alarm: bool
    told: frozenset[int]


def digest_of(messages: Sequence[Message], fits: Callable[[str, str], bool], _: Words) -> Digest:
    """Join messages into one that fits.

    `fits` says whether a service takes a title and a body whole. The sites share the room line by
    line, so one site's long list does not push out another's harm.
    """
    order = sorted(
        range(len(messages)), key=lambda n: (-messages[n].harm, not messages[n].is_alarm)
    )
    title, wanted = _title(messages, _), _by_urgency(messages, order)

    def body(count: int, longest: int = _LONGEST_LINES[-1]) -> str:
        return "\n".join(_lines(messages, order, set(wanted[:count]), len(wanted), longest, _))

    count = len(wanted)
    wholes = (body(count, longest) for longest in _LONGEST_LINES)
    if (text := next((whole for whole in wholes if fits(title, whole)), None)) is None:
        too_many = bisect_left(range(count), True, key=lambda n: not fits(title, body(n)))
        text = body(count := max(too_many - 1, 1))
    told = frozenset(message for message, _line in wanted[:count])
    return Digest(title, text, any(message.is_alarm for message in messages), told)


def _title(messages: Sequence[Message], _: Words) -> str:
    harmed = sum(bool(message.harm) for message in messages)
    alarms = sum(message.is_alarm for message in messages) - harmed
    parts = [
        _.plural("News from {n} site", "News from {n} sites", len(messages)),
        harmed and _("{count} with harmful changes", count=harmed),
        alarms and _("{count} with errors or not fully checked", count=alarms),
    ]
    return _(", ").join(str(part) for part in parts if part)


def _by_urgency(messages: Sequence[Message], order: Sequence[int]) -> list[_Line]:
    def in_turns(lines: Callable[[Message], range]) -> list[_Line]:
        each = ([(n, line) for line in lines(messages[n])] for n in order)
        return [line for turn in zip_longest(*each) for line in turn if line]

    urgent = in_turns(lambda message: range(len(message.urgent)))
    others = in_turns(lambda m: range(len(m.urgent), len(m.urgent) + len(m.others)))
    alarms = [(n, _TITLE) for n in order if messages[n].is_alarm]
    quiet = [(n, _TITLE) for n in order if not messages[n].is_alarm]
    return [*alarms, *urgent[:_FIRST_ALARMS], *quiet, *urgent[_FIRST_ALARMS:], *others]


def _lines(
    messages: Sequence[Message],
    order: Sequence[int],
    kept: set[_Line],
    total: int,
    longest: int,
    _: Words,
) -> list[str]:
    """Return the lines of a digest. All that is urgent stands above all that is not."""
    first: list[str] = []
    then: list[str] = []
    named = [n for n in order if (n, _TITLE) in kept]
    for n in named:
        message = messages[n]
        urgent, others = (
            [f"  {shortened(t, longest)}" for i, t in enumerate(lines, start) if (n, i) in kept]
            for lines, start in ((message.urgent, 0), (message.others, len(message.urgent)))
        )
        if message.is_alarm:
            first += [message.title, *urgent]
            then += [message._replace(summary=_("other news")).title, *others] if others else []
        else:
            then += [message.title, *others]
    if waiting := len(messages) - len(named):
        then.append(_.plural("{n} more site next time", "{n} more sites next time", waiting))
    elif len(kept) < total:
        then.append(_("The reports have the rest."))
    return first + then
