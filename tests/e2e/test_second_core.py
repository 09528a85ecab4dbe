"""Reading in a second process gives the same result, and so does losing that process."""

import anyio

from nitpicker.adapters.readers import second_core
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.application.visiting import read_response
from nitpicker.domain.visits import Purpose, ReadingRules, Request, Visit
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


def test_pages_are_read_alike_before_in_and_after_the_process(monkeypatch):
    monkeypatch.setattr(second_core, "_PAGES_BEFORE_STARTING", 1)
    monkeypatch.setattr(second_core, "_has_second_core", lambda: True)
    expected = [read_response(VISIT, page, LexborReader()) for page in PAGES]
    reader = CountingReader()

    async def read_all(core):
        results, reader.parsed = {}, 0

        async def read(number):
            results[number] = await core.read(VISIT, PAGES[number])

        async with anyio.create_task_group() as tasks:
            for number in range(len(PAGES)):
                tasks.start_soon(read, number)
        assert [results[number] for number in range(len(PAGES))] == expected
        return reader.parsed

    async def main():
        with anyio.fail_after(60):
            async with second_core.SecondCore(reader) as core:
                while await read_all(core):
                    await anyio.sleep(0.2)
                core._process.kill()
                assert await read_all(core) == len(PAGES)

    anyio.run(main)
