"""Whether each URL of an old site arrives at its page on the new one."""
