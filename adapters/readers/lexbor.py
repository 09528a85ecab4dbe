"""The default reader: selectolax's lexbor engine."""

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError


class LexborReader:
    """A PageReader on a parser that is written in C."""

    name = "lexbor"

    def parse(self, html: str) -> LexborNode:
        root = LexborHTMLParser(html).root
        assert root is not None, "the HTML algorithm always builds an <html> element"
        return root

    def accepts(self, selector: str) -> bool:
        try:
            LexborHTMLParser("").css(selector)
        except SelectolaxError:
            return False
        return True
