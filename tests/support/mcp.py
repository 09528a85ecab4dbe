"""Asks `nitpicker mcp` with the SDK's own client."""

import sys

import anyio
from mcp import Client, StdioServerParameters


def conversation(archives, *calls):
    """Return the server's tools, and its answer to each (tool, arguments)."""

    async def talk():
        arguments = ["-m", "nitpicker", "mcp", *map(str, archives)]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*call) for call in calls]

    return anyio.run(talk)
