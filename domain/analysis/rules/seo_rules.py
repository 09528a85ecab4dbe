"""The rules of the analyzer `seo`."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Grouping, Rule

AND_MORE = "{urls} and {count} more"
REDIRECTS = "redirects to {url}"
IS_BROKEN = "is broken: {cause}"
IS_NOINDEX = "is noindex"
HAS_CANONICAL = "names another canonical URL, {url}"
_CUT_OFF = "Search results cut off the end of it."
_MIXED_SIGNALS = "Search engines get two opposite signals and may follow either."
_NAME_THE_TARGET = "Name a URL that answers 200, may be indexed and is its own canonical URL."

SITE_NOINDEX = Rule(
    "site-noindex",
    Severity.ERROR,
    ("The start page is noindex", "Most of the site is noindex: {count} of {total} pages"),
    "Search engines drop these pages. Often a staging setting has gone live by mistake.",
    "Remove noindex from the robots meta element or the X-Robots-Tag header.",
)
MISSING_TITLE = Rule(
    "missing-title",
    Severity.ERROR,
    ("The page has no title",),
    "The title names the page in search results, tabs and screen readers.",
    "Add a <title> that says what the page is about.",
    Grouping.TEMPLATE,
)
SOFT_404 = Rule(
    "soft-404",
    Severity.WARNING,
    ('The page answers 200 but says "{text}"',),
    "Links to it look fine to every checker, and search engines may index the error.",
    "Answer with status 404 or 410, or restore the content.",
    Grouping.TEMPLATE,
)
INVALID_JSON_LD = Rule(
    "invalid-json-ld",
    Severity.WARNING,
    ("A JSON-LD script does not parse: {cause}",),
    "Search engines ignore the whole script, so the page loses its rich results.",
    "Correct the JSON. A trailing comma or an unescaped quotation mark is the usual cause.",
    Grouping.TEMPLATE,
)
MISSING_DESCRIPTION = Rule(
    "missing-description",
    Severity.WARNING,
    ("The page has no meta description",),
    "Search results then show whatever text the search engine picks.",
    'Add <meta name="description"> with a sentence or two about the page.',
    Grouping.TEMPLATE,
)
DUPLICATE_TITLE = Rule(
    "duplicate-title",
    Severity.WARNING,
    ("The title is the same as on {others_}",),
    "People cannot tell the pages apart in search results or tabs.",
    "Give each page a title of its own.",
    Grouping.PAGES,
)
DUPLICATE_DESCRIPTION = Rule(
    "duplicate-description",
    Severity.WARNING,
    ("The description is the same as on {others_}",),
    "A shared description says nothing about the single page.",
    "Write a description for each page.",
    Grouping.PAGES,
)
DUPLICATE_CONTENT = Rule(
    "duplicate-content",
    Severity.WARNING,
    ("The main content is the same as on {others_}",),
    "Search engines choose one of the copies, which may not be the one you want.",
    "Redirect the copies, or let them name one canonical URL.",
    Grouping.PAGES,
)
LONG_TITLE = Rule(
    "long-title",
    Severity.INFO,
    ("The title is {width} columns wide; search results show about {limit}",),
    _CUT_OFF,
    "Shorten the title, or put its important words first.",
    Grouping.TEMPLATE,
)
LONG_DESCRIPTION = Rule(
    "long-description",
    Severity.INFO,
    ("The description is {width} columns wide; search results show about {limit}",),
    _CUT_OFF,
    "Shorten the description, or put its important words first.",
    Grouping.TEMPLATE,
)
MISSING_H1 = Rule(
    "missing-h1",
    Severity.WARNING,
    ("The page has no <h1>",),
    "Screen readers and search engines use the main heading to tell what a page is about.",
    "Mark the page's main heading as <h1>.",
    Grouping.TEMPLATE,
)
EMPTY_HEADING = Rule(
    "empty-heading",
    Severity.WARNING,
    ("An <{tag}> has no text",),
    "A screen reader announces a heading and then has nothing to read.",
    "Give the heading text, or remove it.",
    Grouping.TEMPLATE,
)
MULTIPLE_H1 = Rule(
    "multiple-h1",
    Severity.INFO,
    ("The page has {count} <h1> elements",),
    "It is unclear which heading is the page's main one.",
    "Keep one <h1>. Make the others <h2>, or a <p> if one is the site's name.",
    Grouping.TEMPLATE,
)
SKIPPED_HEADING_LEVEL = Rule(
    "skipped-heading-level",
    Severity.INFO,
    ("An <{tag}> follows an <{previous}>",),
    "People who move from heading to heading think that they have missed a section.",
    "Use the next level down, and set the size with CSS.",
    Grouping.TEMPLATE,
)
MISSING_LANG = Rule(
    "missing-lang",
    Severity.WARNING,
    ("The <html> element has no lang attribute",),
    "Screen readers, fonts and translation have to guess the language.",
    'Name the language, as in <html lang="ja">.',
    Grouping.TEMPLATE,
)
MISSING_ALT = Rule(
    "missing-alt",
    Severity.WARNING,
    ("The image {source} has no alt attribute",),
    "People who cannot see the image get nothing in its place, and nor do search engines.",
    'Describe the image in alt, or write alt="" if it is only decoration.',
)
CONFLICTING_CANONICALS = Rule(
    "conflicting-canonicals",
    Severity.ERROR,
    ("The page names several canonical URLs: {urls}",),
    "Search engines may ignore all of them.",
    "Keep one. Often a theme and a plugin each add their own.",
    Grouping.TEMPLATE,
)
INVALID_CANONICAL = Rule(
    "invalid-canonical",
    Severity.ERROR,
    ("The canonical URL {url} is not an HTTP or HTTPS URL",),
    "Search engines cannot use it.",
    "Write the page's whole public address.",
    Grouping.TEMPLATE,
)
BAD_CANONICAL_TARGET = Rule(
    "bad-canonical-target",
    Severity.WARNING,
    ("The canonical URL {url} {fault_}",),
    "The page asks to be indexed under a URL that cannot be indexed.",
    _NAME_THE_TARGET,
)
NOINDEX_WITH_CANONICAL = Rule(
    "noindex-with-canonical",
    Severity.WARNING,
    ("The canonical URL {url} is named by a noindex page",),
    _MIXED_SIGNALS,
    "Keep the canonical URL for a copy, or noindex for a page to be hidden, but not both.",
    Grouping.TEMPLATE,
)
NOINDEX_IN_SITEMAP = Rule(
    "noindex-in-sitemap",
    Severity.WARNING,
    ("The sitemap lists the page, but it is noindex",),
    _MIXED_SIGNALS,
    "Remove the page from the sitemap, or remove noindex.",
    Grouping.TEMPLATE,
)
INVALID_HREFLANG = Rule(
    "invalid-hreflang",
    Severity.WARNING,
    ('"{language}" is not a language code',),
    "Search engines ignore the entry, so people may get the wrong language.",
    "Use a language code with an optional region, such as ja or en-GB.",
)
CONFLICTING_HREFLANG = Rule(
    "conflicting-hreflang",
    Severity.WARNING,
    ("Several URLs are the {language} version: {urls}",),
    "Search engines cannot tell which page to show for that language.",
    "Name one URL for each language.",
    Grouping.TEMPLATE,
)
BAD_HREFLANG_TARGET = Rule(
    "bad-hreflang-target",
    Severity.WARNING,
    ("The {language} version {url} {fault_}",),
    "Search engines cannot show that language's page.",
    _NAME_THE_TARGET,
)
MISSING_HREFLANG_RETURN = Rule(
    "missing-hreflang-return",
    Severity.WARNING,
    ("The {language} version {url} does not name this page back",),
    "Search engines use language versions only if they name each other.",
    "Put the same hreflang entries on every version.",
)
