"""Analysis: running analyzers over an archive and saving their results."""
