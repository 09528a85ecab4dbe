"""What embedders rely on: the exported names, the container, and a quick start."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import Annotated, get_args, get_origin

import nitpicker


def test_the_public_names_are_importable():
    assert [getattr(nitpicker, name).__name__ for name in nitpicker.__all__] == nitpicker.__all__


def types_in_signatures(owner):
    members = [value for key, value in inspect.getmembers(owner) if not key.startswith("_")]
    hints = [getattr(getattr(one, "fget", one), "__annotations__", {}) for one in (owner, *members)]
    kinds = [kind for hint in hints for kind in hint.values()]
    kinds = [get_args(kind)[0] if get_origin(kind) is Annotated else kind for kind in kinds]
    return set(re.findall(r"\w+(?![\w.])", repr(kinds)))


def test_what_a_caller_passes_gets_back_or_implements_is_exported():
    ours = {
        name
        for file in Path(nitpicker.__file__).parent.glob("*/**/*.py")
        for name in re.findall(r"^class (\w+)", file.read_text("utf-8"), re.MULTILINE)
    }
    needed = types_in_signatures(nitpicker.NitpickerService) & ours
    waiting = (types_in_signatures(nitpicker.create_service) & ours) - {"NitpickerService"}
    while waiting := waiting - needed - {"ArchiveStore"}:  # its types follow the archive format
        needed.add(name := waiting.pop())
        waiting |= types_in_signatures(getattr(nitpicker, name)) & ours
    assert {"Resolver", "Request", "RunResult"} < needed <= set(nitpicker.__all__)


def test_help_imports_no_heavy_library():
    heavy = {"bs4", "dataset", "distributed", "httpx", "playwright", "sqlalchemy"}
    script = (
        "import sys; from nitpicker.entrypoints.cli import run;"
        "run(['--help']); run(['crawl', '--help']); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--update" in output
    assert heavy.isdisjoint(output.splitlines()[-1].split())
