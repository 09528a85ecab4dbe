"""Reports: an archive as tables for people."""
