"""What embedders rely on: the exported names, the container, and a quick start."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import nitpicker

STORAGE_PORTS = {"ArchiveStore", "MemoryArchiveStore", "PageRepository"}


def test_the_public_names_are_importable():
    assert [getattr(nitpicker, name).__name__ for name in nitpicker.__all__] == nitpicker.__all__


def test_each_type_in_a_public_signature_is_exported():
    ours = {
        name
        for file in Path(nitpicker.__file__).parent.glob("*/**/*.py")
        for name in re.findall(r"^class (\w+)", file.read_text("utf-8"), re.MULTILINE)
    }
    used = set()
    for name in set(nitpicker.__all__) - STORAGE_PORTS:
        owner = getattr(nitpicker, name)
        members = [value for key, value in inspect.getmembers(owner) if not key.startswith("_")]
        for member in (owner, *members):
            annotations = getattr(getattr(member, "fget", member), "__annotations__", {})
            used.update(re.findall(r"\w+(?![\w.])", repr(list(annotations.values()))))
    assert {"Resolver", "Span"} < used
    assert used & ours <= set(nitpicker.__all__)


def test_help_imports_no_heavy_library():
    heavy = {"bs4", "dataset", "distributed", "httpx", "playwright", "sqlalchemy"}
    script = (
        "import sys; from nitpicker.entrypoints.cli import run;"
        "run(['--help']); run(['crawl', '--help']); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--update" in output
    assert heavy.isdisjoint(output.splitlines()[-1].split())
