"""The site file, and the message that a run of it sends."""
