"""The Fetcher port, on httpx."""
