"""What the analyzers look for, and how their results are stored."""
