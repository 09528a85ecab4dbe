"""A read-only Model Context Protocol server on the application service."""
