"""The visual check: opens a few pages in a browser, judges them, and keeps their pictures."""
