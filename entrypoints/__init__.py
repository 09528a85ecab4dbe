"""The ways in: the command line, and the container that embedders start from."""
