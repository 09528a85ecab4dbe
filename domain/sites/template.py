"""The site file that `init` writes."""

import json

from nitpicker.domain.urls import origin_of

_TEMPLATE = """\
# Run this file each week with `nitpicker run`. Paths are relative to it.
url = {url}

# Where to send a message when there is news. Keep secrets in the environment.
# notify = ["${{SLACK_URL}}"]

# The language of the report and the messages: "en" or "ja".
# lang = "ja"

# What makes the run exit with 3.
# fail-on = ["harmful", "new-error"]

# Whether to look at the site in a browser, for script errors and broken layout.
# visual = false

# Any flag of `nitpicker crawl`, by its name.
[crawl]
# exclude = ["/drafts/**"]
# from-sitemap = true

# For a site behind a login form. The keys of `fields` are the names of the form's inputs.
# [login]
# url = "{origin}/login"
# fields = {{ user = "audit", password = "${{CLIENT_PASSWORD}}" }}

# The options of analyzers and rules.
[analyze]
# axe = false
# rules = {{ long-title = "off" }}

# What must hold on the pages that `url` matches: selector, text, not-selector or not-text.
# [[expect]]
# url = "/contact"
# selector = "form [type=submit]"
# not-text = "Lorem ipsum"
"""


def site_file_text(start: str) -> str:
    origin = origin_of(start) if start.startswith("http") else "https://example.com"
    return _TEMPLATE.format(url=json.dumps(start, ensure_ascii=False), origin=origin)
