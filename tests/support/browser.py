"""What tests that drive a real browser share."""

import re
import time
from contextlib import suppress

import psutil
import pytest

from nitpicker.adapters.browser.launch import find_browser

needs_browser = pytest.mark.skipif(
    find_browser(None) is None, reason="no browser was found: install Chromium or Chrome"
)


def browsers_under(pid):
    """The Chromium and Playwright processes that descend from a process."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if re.search("chrom|headless|playwright", child.exe(), re.IGNORECASE):
                found.append(child)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
