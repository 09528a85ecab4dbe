"""Why a fault that axe has found matters, and how to fix it. axe itself gives only an address."""

from nitpicker.domain.text.words import Words


def without_guide(message: str) -> tuple[str, str]:
    """Part the message from the address of axe's guide, with which it ends."""
    words, found, address = message.rpartition(" (http")
    return (words, f"http{address.removesuffix(')')}") if found else (message, "")


def advice_on(rule: str, _: Words) -> tuple[str, str]:
    why = _("People who use a screen reader or a keyboard, or who see poorly, are hindered by it.")
    fixes = {
        ("image-alt", "input-image-alt", "area-alt"): _(
            'Describe the image in an alt attribute, or give it alt="" if it only decorates.'
        ),
        ("color-contrast",): _("Make the text darker or its background lighter, or the reverse."),
        ("link-in-text-block",): _("Underline the link, so that more than its colour marks it."),
        ("label", "select-name"): _("Give the field a <label> that says what to enter."),
        ("link-name", "button-name", "input-button-name", "empty-heading", "empty-table-header"): _(
            "Give the element a text, or an aria-label if it shows only an icon."
        ),
        ("html-has-lang", "html-lang-valid", "valid-lang"): _(
            'Name the language in the lang attribute, as in lang="en".'
        ),
        ("document-title",): _("Give the page a <title> that says what it is about."),
        ("frame-title",): _("Give the frame a title attribute that says what it shows."),
        ("heading-order",): _("Let each heading go only one level deeper than the one before."),
        ("page-has-heading-one",): _("Mark the page's main heading as <h1>."),
        ("landmark-one-main",): _("Put the page's own content into one <main> element."),
        ("region",): _("Move the content into <header>, <nav>, <main> or <footer>."),
        ("landmark-unique",): _("Give each such region an aria-label of its own."),
        ("list", "listitem"): _("Put only <li> elements into a list, and each <li> into a list."),
        ("meta-viewport",): _("Take user-scalable=no and maximum-scale out of the viewport tag."),
    }
    other = _("Change the element as the message says. axe's guide to the rule has examples.")
    return why, next((fix for rules, fix in fixes.items() if rule in rules), other)
