"""The list of commands. Each one's module is imported only when it is called."""

from importlib.metadata import version

from cyclopts import App, Parameter

COMMANDS = {
    "crawl": ("crawl", "Crawl a site into an archive, or update an archive in place."),
    "history": ("past", "List an archive's runs."),
    "changes": ("past", "Show what changed in a run."),
    "diff": ("past", "Compare one page between two runs."),
    "analyze": ("analyze", "Check links, SEO and accessibility, and save the results."),
    "report": ("report", "Write an HTML, XLSX or CSV report."),
    "pipeline": ("pipeline", "Crawl or update, then analyze, then write a report."),
    "export": ("upkeep", "Write an archive as it stood after a run."),
    "prune": ("upkeep", "Drop the history of all but the last runs."),
    "verify": ("upkeep", "Check an archive for damage."),
}

app = App(
    name="nitpicker",
    help="Crawl a web site into one archive, update it in place, and see what changed.",
    help_format="plaintext",
    version=lambda: version("nitpicker-py"),
    default_parameter=Parameter(negative="", show_default=False),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for position, (name, (module, summary)) in enumerate(COMMANDS.items()):
    target = f"nitpicker.entrypoints.cli.{module}:{name}"
    app.command(target, name=name, help=summary, sort_key=position)
