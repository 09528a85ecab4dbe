"""Crawl a web site into one archive, update it in place, and see what changed.

`__init__.pyi` lists the whole public API. Each name is imported on first use, so that the
command line starts quickly.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted(_names)
