"""The ArchiveStore port, on a TAR file that holds the database and a ZIP of snapshots."""
