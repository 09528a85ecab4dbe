"""Prints pip constraints that hold each dependency to the lowest version that we declare."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in map(Requirement, project["dependencies"]):
    [lowest] = [bound.version for bound in requirement.specifier if bound.operator in (">=", "==")]
    print(f"{requirement.name}=={lowest}")
