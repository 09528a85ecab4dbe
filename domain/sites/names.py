"""What several sites are called side by side."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path


def names_of(files: Sequence[Path]) -> list[str]:
    """Files that share a name are told apart by their folders, or else by their whole paths."""
    short = [file.stem for file in files]
    for longer in (lambda file: f"{file.parent.name}/{file.stem}".lstrip("/"), str):
        counts = Counter(short)
        short = [longer(f) if counts[n] > 1 else n for f, n in zip(files, short, strict=True)]
    return short
