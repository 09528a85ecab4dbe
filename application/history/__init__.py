"""Looking back: runs, changes, diffs, and an archive as it once stood."""
