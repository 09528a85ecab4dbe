"""The flags of an analysis."""

from typing import TYPE_CHECKING

from nitpicker.application.inputs import read_analysis_config
from nitpicker.domain.analysis import flags
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.entrypoints.cli.flags.groups import parameters

if TYPE_CHECKING:
    AnalysisFlags = flags.AnalysisFlags
else:
    AnalysisFlags = parameters(flags.AnalysisFlags, "Analysis", 6)


def analysis_from(given: AnalysisFlags | None) -> AnalysisOptions:
    given = given or AnalysisFlags()
    return flags.analysis_from(given, *read_analysis_config(given))
