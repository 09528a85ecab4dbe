"""The list of commands. Each one's module is imported only when it is called."""

from cyclopts import App, Parameter

COMMANDS = {
    "init": ("sites", "Write a site file."),
    "run": ("sites", "Do the weekly job of each site file: update, analyze, report and notify."),
    "status": ("status", "List how the sites stand, the worst first, without a request."),
    "crawl": ("crawl", "Crawl a site into an archive, or update an archive in place."),
    "history": ("history", "List an archive's runs."),
    "changes": ("history", "Show what changed in a run."),
    "diff": ("history", "Compare one page between two runs."),
    "analyze": ("analyze", "Check links, SEO and accessibility, and save the results."),
    "visual": ("visual", "Check in a browser for script errors, hidden content and overflow."),
    "findings": ("findings", "List what there is to fix: new, still there, fixed or accepted."),
    "accept": ("findings", "Let findings pass --fail-on."),
    "report": ("report", "Write an HTML, XLSX, CSV or JUnit report."),
    "pipeline": ("pipeline", "Crawl or update, then analyze, then write a report."),
    "relaunch": ("relaunch", "Check that every old URL arrives at its page on the new site."),
    "query": ("query", "Print rows of a table, or one page in full, or its HTML."),
    "mcp": ("query", "Serve archives to an assistant over the Model Context Protocol."),
    "export": ("maintenance", "Write an archive as it stood after a run."),
    "prune": ("maintenance", "Drop the history of all but the last runs."),
    "verify": ("maintenance", "Check an archive for damage."),
}


def _version() -> str:
    from importlib.metadata import version  # slow to import

    return version("nitpicker-py")


app = App(
    name="nitpicker",
    help="Crawl a web site into one archive, update it in place, and see what changed.",
    help_epilogue="Any command takes --debug, which logs each step to stderr.",
    help_format="plaintext",
    version=_version,
    default_parameter=Parameter(negative="", show_default=False),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for position, (name, (module, summary)) in enumerate(COMMANDS.items()):
    target = f"nitpicker.entrypoints.cli.commands.{module}:{name}"
    app.command(target, name=name, help=summary, sort_key=position)
