"""The HTML report: one file that holds its styles, scripts and data."""
