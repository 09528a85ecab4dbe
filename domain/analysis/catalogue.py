"""All built-in rules by name, and their words in the reader's language."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Grouping, Rule
from nitpicker.domain.analysis.rules import (
    expect_rules,
    harm_rules,
    link_rules,
    seo_rules,
    visual_rules,
)
from nitpicker.domain.archive.failure_wording import CAUSES
from nitpicker.domain.fetching.link_health import MAY_PASS, TURNED_AWAY
from nitpicker.domain.text.words import Words, reworded

ANALYSIS_FAILED = Rule(
    "analysis-failed",
    Severity.ERROR,
    ("The page could not be analyzed: {cause}",),
    "The page may have faults that nobody has looked for.",
    "Run the analysis again, with a longer --page-timeout if it timed out.",
    Grouping.TEMPLATE,
)
RULES_OF = {
    analyzer: {rule.name: rule for rule in vars(module).values() if isinstance(rule, Rule)}
    for analyzer, module in (
        ("links", link_rules),
        ("seo", seo_rules),
        ("expect", expect_rules),
        ("harm", harm_rules),
        ("visual", visual_rules),
    )
}
RULES = {name: rule for rules in RULES_OF.values() for name, rule in rules.items()}
RULES[ANALYSIS_FAILED.name] = ANALYSIS_FAILED
PHRASES = (
    *(link_rules.NAMED_LINK, link_rules.BARE_LINK, link_rules.RELATED_PAGE),
    *(TURNED_AWAY, MAY_PASS, *CAUSES),
    *(seo_rules.AND_MORE, seo_rules.REDIRECTS, seo_rules.IS_BROKEN),
    *(seo_rules.IS_NOINDEX, seo_rules.HAS_CANONICAL),
)


def rule_of(analyzer: str, name: str) -> Rule | None:
    """Return the built-in rule of that name.

    A third party's rule may have the name of one of ours.
    """
    return ANALYSIS_FAILED if name == ANALYSIS_FAILED.name else RULES_OF.get(analyzer, {}).get(name)


def message_in(_: Words, analyzer: str, name: str, message: str) -> str:
    if analyzer == "axe" and name in _.axe_help and " (http" in message:
        return f"{_.axe_help[name]} ({message.rpartition(' (')[2]}"  # its URL ends it
    rule = rule_of(analyzer, name)
    return reworded(message, rule.messages, PHRASES, _) if rule else message
