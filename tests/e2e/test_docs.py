"""The manual names every command and flag, its links lead somewhere, and its examples run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from nitpicker.entrypoints.cli.app import COMMANDS, app

ROOT = Path(__file__).parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("ADR/*.md")),
]
DECISIONS = sorted(set(ROOT.glob("ADR/*.md")) - {ROOT / "ADR/README.md"})


def flags_of(command):
    arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
    named = (argument for argument in arguments if not argument.field_info.is_positional_only)
    return {name for argument in named for name in argument.names if name.startswith("-")}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_flag_is_documented(command):
    sections = dict(
        section.split("\n", 1)
        for section in (ROOT / "docs/cli.md").read_text("utf-8").split("\n## ")
    )
    inherited = sections["crawl"] + sections["analyze"] if command in ("pipeline", "run") else ""
    inherited += sections["crawl"] if command == "relaunch" else ""
    documented = set(re.findall(r"(?<![\w-])--?\w[\w-]*", sections[command] + inherited))
    assert flags_of(command) - documented == set()
    assert flags_of(command) or command in ("verify", "mcp")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", DECISIONS, ids=lambda page: page.name)
def test_a_decision_is_listed_and_has_the_one_format(page):
    text = page.read_text("utf-8")
    [title] = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    assert text.startswith(f"# {title}\n\n**Decision.** ")
    assert re.findall(r"^\*\*(\w+)\.\*\* ", text, re.MULTILINE) == ["Decision", "Why", "Cost"]
    assert len(text.split()) <= 400
    assert f"- [{title}]({page.name})\n" in (ROOT / "ADR/README.md").read_text("utf-8")


def test_the_readme_lists_every_page_of_the_manual():
    listed = re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))
    assert {page.name for page in ROOT.glob("docs/*.md")} <= set(listed)


def test_the_files_that_the_architecture_names_exist():
    layers = ("nitpicker", "domain", "application", "adapters", "entrypoints", "tests", "docs")
    paths = [path.as_posix() for layer in layers for path in (ROOT / layer).glob("**/*")]
    paths += [(ROOT / layer).as_posix() for layer in layers]
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    for name in re.findall(r"`([\w/]+(?:\.(?:pyi?|po|md)|/))`", text):
        assert any(path.endswith(f"/{name.rstrip('/')}") for path in paths), name


def test_both_readmes_give_the_same_commands():
    english, japanese = (
        re.findall(r"```sh\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
        for name in ("README.md", "README.ja.md")
    )
    assert english == japanese


def test_the_embedding_examples_run(sample_edition, tmp_path):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/embedding.md").read_text("utf-8"), re.DOTALL
    )
    with sample_edition(1):
        outputs = [
            subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
            for example in examples
        ]
    assert "1 added" in outputs[0] and "/nowhere is not in the archive" in outputs[0]
    assert "'saved': True" in outputs[1]


@pytest.mark.usefixtures("sample_edition")
def test_the_demo_prints_what_the_weekly_audit_shows(tmp_path):
    demo = [sys.executable, ROOT / "examples/demo.py", tmp_path]
    output = subprocess.check_output(demo, encoding="utf-8")
    shown = (ROOT / "docs/weekly-audit.md").read_text("utf-8")
    changes = output[output.index("! gone") : output.index("\n$ nitpicker changes")]
    assert changes in shown
    assert (tmp_path / "tea.html").exists()
