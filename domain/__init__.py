"""Pure rules and the ports they need. Nothing here does I/O."""
