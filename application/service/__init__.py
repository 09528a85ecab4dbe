"""The application service: all that Nitpicker can do, for the CLI and for embedders."""

from nitpicker.application.service.analysis import AnalysisMethods
from nitpicker.application.service.crawling import CrawlMethods
from nitpicker.application.service.history import HistoryMethods
from nitpicker.application.service.reporting import ReportMethods
from nitpicker.application.service.sites import SiteMethods


class NitpickerService(CrawlMethods, SiteMethods, AnalysisMethods, HistoryMethods, ReportMethods):
    """All use cases, as methods. Get one from `create_service`.

    Its `limits` hold wherever a call does not set its own.
    """
