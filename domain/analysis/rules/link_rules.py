"""The rules of the analyzer `links`."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Grouping, Rule
from nitpicker.domain.analysis.rules import visual_rules

NAMED_LINK = 'The link "{text}" to {url}'
BARE_LINK = "A link without text to {url}"
RELATED_PAGE = "The related page {url}"
_BROKEN = ("{link_} is broken: {cause}", "{link_} is broken: {cause} at {end}")
_LOADS = ("The page loads {url}: {cause_}", "The page loads {url} through {file}: {cause_}")
_CHECK_BY_HAND = "Open it in a browser. If it works, accept the finding."

BROKEN_LINK = Rule(
    "broken-link",
    Severity.ERROR,
    _BROKEN,
    "Visitors who follow the link land on an error page.",
    "Correct or remove the link, or redirect the old URL to its replacement.",
)
BROKEN_EXTERNAL_LINK = Rule(
    "broken-external-link",
    Severity.ERROR,
    _BROKEN,
    "The other site no longer serves the page, so visitors reach a dead end.",
    "Link to the page's new address, or remove the link.",
)
BROKEN_RESOURCE = Rule(
    "broken-resource",
    Severity.ERROR,
    _LOADS,
    "A missing image, style, font or script spoils the page or its share card.",
    "Restore the file, or correct or remove the reference to it.",
)
BROKEN_PAGE = Rule(
    "broken-page",
    Severity.ERROR,
    ("The page is broken: {cause}",),
    "A page that you named for the crawl does not answer properly.",
    "Restore the page, or take it off the list.",
    reads_pages=False,
)
INVALID_LINK = Rule(
    "invalid-link",
    Severity.ERROR,
    ('The address "{address}" is not a valid URL',),
    "A browser cannot open the address, so the link does nothing.",
    "Write the whole address, beginning with https:// or /.",
)
REDIRECT_LOOP = Rule(
    "redirect-loop",
    Severity.ERROR,
    ("{link_} never arrives: {cause}",),
    "The browser gives up and shows an error instead of the page.",
    "Remove the redirect that leads back into the chain.",
)
MIXED_CONTENT = Rule(
    "mixed-content",
    Severity.ERROR,
    ("The HTTPS page loads {url} over HTTP",),
    "Browsers block such a file, or stop showing the page as secure.",
    "Load the file over HTTPS.",
)
CERTIFICATE_EXPIRING = Rule(
    "certificate-expiring",
    Severity.ERROR,
    ("The certificate of {origin} expires on {date}",),
    "Once it has expired, browsers show a warning instead of the site.",
    "Renew the certificate, and check why it was not renewed automatically.",
    reads_pages=False,
)
LINK_TO_STAGING = Rule(
    "link-to-staging",
    Severity.WARNING,
    ("The page names {url}, which is on a staging or local host",),
    "Visitors cannot reach that host, or they see an unfinished copy of the site.",
    "Replace the host with the public one.",
)
REDIRECT_CHAIN = Rule(
    "redirect-chain",
    Severity.WARNING,
    ("{link_} takes {count} redirects: {hops}",),
    "Each redirect delays the page, and search engines give up on long chains.",
    "Link to the final URL, and let each old URL redirect straight to it.",
)
MISSING_FRAGMENT = Rule(
    "missing-fragment",
    Severity.WARNING,
    ("{link_} names an id that the page does not have",),
    "The link opens the top of the page instead of the intended part.",
    "Give the part that id, or correct the text after the #.",
)
BROKEN_SITEMAP_ENTRY = Rule(
    "broken-sitemap-entry",
    Severity.WARNING,
    ("The sitemap lists the page, but it is broken: {cause}",),
    "Search engines waste visits on it and trust the sitemap less.",
    "Restore the page, or remove it from the sitemap.",
    reads_pages=False,
)
REDIRECTED_SITEMAP_ENTRY = Rule(
    "redirected-sitemap-entry",
    Severity.WARNING,
    ("The sitemap lists the page, but it redirects to {end}",),
    "A sitemap should list only the URLs that are to be indexed.",
    "List the final URL instead.",
    Grouping.TEMPLATE,
    reads_pages=False,
)
ORPHAN_SITEMAP_ENTRY = Rule(
    "orphan-sitemap-entry",
    Severity.WARNING,
    ("The sitemap lists the page, but no page links to it",),
    "Visitors cannot find the page, and search engines take it to be unimportant.",
    "Link to the page, or remove it from the sitemap if it is obsolete.",
    Grouping.TEMPLATE,
    reads_pages=False,
)
ORPHAN_FILE = Rule(
    "orphan-file",
    Severity.WARNING,
    ("The server holds it, but no link from the start page leads to it",),
    "Forgotten pages and files stay public, and may be outdated or private.",
    "Link to it, or delete it from the server.",
    reads_pages=False,
)
PERMANENT_REDIRECT = Rule(
    "permanent-redirect",
    Severity.INFO,
    ("{link_} has moved for good to {end}",),
    "Every visitor waits for a needless redirect, and the link breaks if that is removed.",
    "Link to the new URL.",
)
UNVERIFIED_LINK = Rule(
    "unverified-link",
    Severity.INFO,
    ("{link_} could not be checked: {cause_}",),
    "The server turned the crawler away, so the link may or may not work for people.",
    _CHECK_BY_HAND,
)
UNVERIFIED_RESOURCE = Rule(
    "unverified-resource",
    Severity.INFO,
    _LOADS,
    "The server turned the crawler away, so the file may or may not load for people.",
    _CHECK_BY_HAND,
)
UNCAUGHT_EXCEPTION = Rule(
    "uncaught-exception",
    Severity.WARNING,
    visual_rules.SCRIPT_ERROR.messages[:1],
    visual_rules.SCRIPT_ERROR.why,
    visual_rules.SCRIPT_ERROR.fix,
)
