"""Accounts for every URL of an old site on the new one."""
