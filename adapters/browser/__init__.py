"""The Browser port, on Playwright and Chromium."""
