"""The message catalogue against the texts in the source."""

import re
from importlib.resources import files

import polib

from tests.support.messages import messages

CATALOGUE = polib.pofile((files("nitpicker.adapters.languages") / "ja.po").read_text("utf-8"))


def test_every_text_is_translated_and_no_other():
    translated = {e.msgid: e.msgid_plural or None for e in CATALOGUE.translated_entries()}
    assert translated == messages()


def test_a_translation_has_the_placeholders_of_its_text():
    for entry in CATALOGUE:
        texts = (entry.msgid_plural or entry.msgid, entry.msgstr or entry.msgstr_plural[0])
        english, japanese = (set(re.findall(r"\{\w+", text)) for text in texts)
        assert japanese == english, entry.msgid
