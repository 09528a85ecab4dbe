"""Hides the password of any URL in a text."""

import re

_USER_AND_PASSWORD = re.compile(r"(?<=//)([\w.~%+!$&'()*;=@-]*):(?!\*+@)[^/?#\s\"<>\\]+@", re.ASCII)
MASK = "***"


def masked(text: str) -> str:
    return _USER_AND_PASSWORD.sub(rf"\1:{MASK}@", text) if "@" in text else text
