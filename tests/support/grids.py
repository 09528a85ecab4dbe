"""Reads the tables that an HTML report embeds, without a browser."""

import gzip
import json
import re
from base64 import b64decode


def grid(report, name):
    """Return the rows by column key. A cell of pages becomes their URLs."""
    packed = re.search(rf'id="{name}".*?application/gzip">([^<]*)', report, re.DOTALL)[1]
    table = json.loads(gzip.decompress(b64decode(packed)))
    cells = [
        [_shown(column["values"][code], column["kind"], table["pages"]) for code in column["codes"]]
        for column in table["columns"]
    ]
    keys = [column["key"] for column in table["columns"]]
    return [dict(zip(keys, row, strict=True)) for row in zip(*cells, strict=True)]


def _shown(value, kind, pages):
    if kind != "pages":
        return "".join(value) if isinstance(value, list) else value
    steps = [int(step) for step in value.partition("\n")[0].split(",") if step]
    return [pages[sum(steps[: place + 1])] for place in range(len(steps))]
