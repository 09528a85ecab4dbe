"""The repositories, on the SQLite database inside an archive."""
