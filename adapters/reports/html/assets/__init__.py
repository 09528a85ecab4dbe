"""The templates, styles and scripts that are copied into a report."""
