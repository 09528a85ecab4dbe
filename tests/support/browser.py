"""What tests that drive a real browser share."""

import pytest

from nitpicker.adapters.browser.launch import find_browser

needs_browser = pytest.mark.skipif(
    find_browser(None) is None, reason="no browser was found: install Chromium or Chrome"
)
