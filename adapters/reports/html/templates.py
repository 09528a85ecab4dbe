"""What every HTML page is made with: the templates, their assets and the hashes of a policy."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from nitpicker.domain.reporting.text import plain
from nitpicker.domain.text.sentences import Sentence

_PACKAGE = "nitpicker.adapters.reports.html"


def new_templates() -> Environment:
    return Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        finalize=lambda value: plain(value) if type(value) in (str, Sentence) else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def read_assets(names: Sequence[str]) -> str:
    return "\n".join((files(_PACKAGE) / "assets" / name).read_text("utf-8") for name in names)


def policy_hash(source: str) -> str:
    """How a Content-Security-Policy names an inline style or script."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
