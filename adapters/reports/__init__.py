"""The ReportWriter port, once for each format. A format's library is imported when it is used."""

from nitpicker.application.reporting.ports import ReportWriter


def writer_for(suffix: str) -> ReportWriter:
    if suffix == ".html":
        from nitpicker.adapters.reports.html.writer import HtmlWriter

        return HtmlWriter()
    if suffix == ".xlsx":
        from nitpicker.adapters.reports.xlsx import XlsxWriter

        return XlsxWriter()
    if suffix == ".csv":
        from nitpicker.adapters.reports.csv import CsvWriter

        return CsvWriter()
    raise ValueError(f"no report format ends in {suffix}")
