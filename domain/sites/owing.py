"""Keeps account of what each destination of a site file is owed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import pbkdf2_hmac

from nitpicker.domain.archive.deliveries import Deliveries, Reminder, Told

_ROUNDS = 200_000
_KEY_BYTES = 2
_MOST_REMINDERS = 50


@lru_cache(maxsize=64)
def destination_key(written: str, site: str) -> str:
    """Tell a destination from its few neighbours, by its text with no variable filled in.

    That text may hold a secret. So the key is slow to make, and so short that one guess in 65,536
    gives it too.
    """
    return pbkdf2_hmac("sha256", written.encode(), site.encode(), _ROUNDS, _KEY_BYTES).hex()


def told_to(deliveries: Deliveries, written: str, site: str) -> Told:
    if not deliveries.destinations:
        return deliveries.gate
    return deliveries.destinations.get(destination_key(written, site), deliveries.gate)


def after_sending(
    deliveries: Deliveries,
    site: str,
    sent: Sequence[tuple[str, bool]],
    everything: Told,
    error: Reminder | None,
) -> Deliveries:
    """`sent` has each destination as written, and whether it now knows `everything`.

    A job that exits with an error has not applied the gate, so the gate stays where it is.
    """
    errors = [error] if error else []
    if not all(has_arrived for _, has_arrived in sent):
        gate = reminded(deliveries.gate, errors)
    elif error:
        changes = tuple(reminder for reminder in deliveries.gate.reminders if reminder.kind)
        gate = deliveries.gate._replace(reminders=changes)
    else:
        gate = everything
    states = {
        written: everything if has_arrived else reminded(told_to(deliveries, written, site), errors)
        for written, has_arrived in sent
    }
    destinations = {}
    if any(told != gate for told in states.values()):
        # Where two share a key, the one that is behind counts: better twice than never.
        for written, _ in sorted(sent, key=lambda one: not one[1]):
            destinations[destination_key(written, site)] = states[written]
    differing = {key: told for key, told in destinations.items() if told != gate}
    return deliveries._replace(gate=gate, destinations=differing)


def reminded(told: Told, reminders: Iterable[Reminder]) -> Told:
    """Each text is kept once, with its first day. Harm is the last to give way."""
    first: dict[str, Reminder] = {}
    for reminder in (*told.reminders, *reminders):
        first.setdefault(reminder.text, reminder)
    ranked = sorted(first.values(), key=lambda one: (not one.harmful, one.kind is not None))
    return told._replace(reminders=tuple(ranked[:_MOST_REMINDERS]))
