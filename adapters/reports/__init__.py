"""Writes reports: the HTML page, and tables as XLSX or CSV."""
