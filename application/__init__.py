"""The use cases. They reach the outside only through the ports of the domain."""
