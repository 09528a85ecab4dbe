"""The LookRepository port, on each store."""

import pytest

from nitpicker import MemoryArchiveStore
from nitpicker.adapters.archive.store import TarArchiveStore
from nitpicker.domain.archive.looks import Flaw, Look, Picture, digest_of
from tests.support.memory import SITE, World
from tests.support.server import html
from tests.support.viewer import BOX, sight

PICTURES = {digest_of(data): data for data in (b"first picture", b"second picture")}
FLAW = Flaw("hidden-content", "key", "注文", "harm", 2, 1, [f"{SITE}/s.css"], BOX)
LOOKS = [
    Look(check, 1, SITE, 390, Picture(digest, 390, 844), [FLAW], BOX, [])
    for check, digest in enumerate(PICTURES, 1)
]


def world_with_looks(store, path):
    world = World({"/": html("Home")}, store, path).crawl()
    with store.edit(path, 2**40) as work:
        work.looks.add([(look, sight(errors=["E"])) for look in LOOKS], PICTURES)
        work.publish()
    return world


@pytest.mark.parametrize("store", [MemoryArchiveStore, TarArchiveStore])
def test_looks_come_back_and_take_their_pictures_along(store, tmp_path):
    world = world_with_looks(store(), tmp_path / "a.nitpicker")
    with world.store.edit(world.archive, 2**40) as work:
        assert work.looks.all() == LOOKS
        work.looks.keep_only(LOOKS[1:])
        assert [work.looks.picture(digest) for digest in PICTURES] == [b"", b"second picture"]
        kept = work.looks.sight(LOOKS[1])
        assert kept.errors[0].message == "E" and kept.parts[0].box == BOX
        assert work.problems() == []


def test_verify_finds_a_damaged_picture(tmp_path):
    world = world_with_looks(TarArchiveStore(), tmp_path / "a.nitpicker")
    world.archive.write_bytes(
        world.archive.read_bytes().replace(b"first picture", b"first pXcture")
    )
    assert world.service.verify(world.archive) == [
        f"the picture {LOOKS[0].picture.digest} is damaged"
    ]
