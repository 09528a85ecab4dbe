"""The Visitor port, on the workers of a Dask distributed scheduler."""
