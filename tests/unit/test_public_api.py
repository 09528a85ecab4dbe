"""What embedders rely on: the exported names, the container, and a quick start."""

import subprocess
import sys

from dependency_injector import providers

import nitpicker
from nitpicker.entrypoints.container import Container

# Names may be added here. None may ever leave.
RELEASED = """
    AnalysisOptions AnalysisResult Analyzer Cell Finding PageResult PipelineResult Severity
    Violation ArchiveError ArchiveLockedError ArchiveStore ChangeReport Counts Credentials
    Event EventKind
    FetchError Fetcher Limits MemoryArchiveStore MemoryFetcher NitpickerError NitpickerService
    Options PageDiff PageReader PageRepository Progress Request Response Run RunMode
    RunRefusedError RunResult Selection SoupReader UsageError create_service
"""


def test_the_public_names_are_pinned_and_importable():
    assert nitpicker.__all__ == sorted(RELEASED.split())
    assert [getattr(nitpicker, name).__name__ for name in nitpicker.__all__] == nitpicker.__all__


def test_every_provider_builds():
    container = Container()
    for name, provider in container.providers.items():
        assert isinstance(provider, providers.Object) or provider() is not None, name


def test_help_imports_no_heavy_library():
    heavy = {"aiohttp", "bs4", "dataset", "distributed", "httpx", "playwright", "sqlalchemy"}
    script = (
        "import sys; from nitpicker.entrypoints.cli import run;"
        "run(['--help']); run(['crawl', '--help']); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--update" in output
    assert heavy.isdisjoint(output.splitlines()[-1].split())
