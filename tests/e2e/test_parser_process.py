"""Reading in other processes gives the same result, and so does losing them."""

import anyio
import pytest

from nitpicker.adapters.readers import parser_process
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.application.fetching.visiting import read_response
from nitpicker.domain.fetching.visits import Purpose, ReadingRules, Request, Visit
from tests.support.memory import response
from tests.support.server import html

VISIT = Visit(Request("https://a.test/", {}, Purpose.PAGE, 1, 2**30), ReadingRules())
PAGES = [response(html(f"頁 {n}", "text " * 20_000 * n, f"/{n}")) for n in range(6)]


class CountingReader(LexborReader):
    """Counts the pages that are read in the test's own process."""

    parsed = 0

    def parse(self, html):
        self.parsed += 1
        return super().parse(html)


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_pages_are_read_alike_before_in_and_after_the_process(monkeypatch, backend):
    monkeypatch.setattr(parser_process, "_PAGES_BEFORE_STARTING", 1)
    monkeypatch.setattr(parser_process, "_spare_cores", lambda: 2)
    expected = [read_response(VISIT, page, LexborReader()) for page in PAGES]
    reader = CountingReader()

    async def read_all(parser):
        results, reader.parsed = {}, 0

        async def read(number):
            results[number] = await parser.read(VISIT, PAGES[number], None)

        async with anyio.create_task_group() as tasks:
            for number in range(len(PAGES)):
                tasks.start_soon(read, number)
        assert [results[number] for number in range(len(PAGES))] == expected
        return reader.parsed

    async def main():
        with anyio.fail_after(60):
            async with parser_process.open_parser_processes(reader) as parser:
                while await read_all(parser) or sum(c.is_ready for c in parser.children) < 2:
                    await anyio.sleep(0.2)
                assert await read_all(parser) == 0
                for child in parser.children:
                    child.process.kill()
                assert await read_all(parser) == len(PAGES)

    anyio.run(main, backend=backend)
