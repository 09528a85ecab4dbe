import threading

import anyio
import pytest

from nitpicker import AnalysisOptions, Selection, UsageError
from tests.support.memory import SITE, World
from tests.support.server import html

LINKS = AnalysisOptions(plugins=["links"], workers=0)


@pytest.fixture
def world():
    pages = {f"/{number}": html(f"Page {number}") for number in range(20)}
    return World({"/": html("Home", "", *pages), **pages})


def test_a_crawl_then_an_update(world, tmp_path):
    first = world.service.pipeline_sync(SITE, world.archive, analysis=LINKS)
    assert (first.run.counts.added, first.analysis.violations, first.report) == (21, (), None)
    world.edit({"/3": None})
    threads = set()
    second = world.service.pipeline_sync(
        update=world.archive,
        analysis=LINKS,
        report=tmp_path / "found.csv",
        table="violations",
        on_progress=lambda _: threads.add(threading.current_thread()),
    )
    assert "broken-link" in second.report.read_text(encoding="utf-8")
    assert (second.run.warnings, second.analysis.reused) == ((), 20)
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize(
    "arguments",
    [
        {"start": None},
        {"update": "site.nitpicker"},
        {"selection": Selection(urls=["/"])},
        {"report": "report.pdf"},
        {"table": "pages"},
        {"analysis": AnalysisOptions(plugins=["spelling"])},
    ],
)
def test_wrong_arguments_are_refused_before_any_request(world, arguments):
    with pytest.raises(UsageError):
        world.service.pipeline_sync(**{"start": SITE, "analysis": LINKS} | arguments)
    assert not world.fetcher.requests


def test_cancelling_the_analysis_keeps_the_crawl_and_frees_the_archive(world):
    async def cancel_midway():
        with anyio.CancelScope() as scope:

            def cancel_once_crawled(_progress):
                if world.archive in world.store.archives:
                    scope.cancel()

            await world.service.pipeline(
                SITE, world.archive, analysis=LINKS, on_progress=cancel_once_crawled
            )

    anyio.run(cancel_midway)
    assert not world.store.archives[world.archive].analysis
    assert world.service.analyze(world.archive, LINKS).pages == 21
