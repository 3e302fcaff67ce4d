"""Asking a live stdio server for its tools, through the official SDK."""

import asyncio
import logging
import shlex
import tempfile
from typing import IO, Any

from pytest_ctxbudget.model.config import Command
from pytest_ctxbudget.model.errors import UnreadableError
from pytest_ctxbudget.system.commands import environment, output_tail, program_path


def list_tools(command: Command, folder: str) -> list[Any]:
    title = f"The MCP server `{shlex.join(command.arguments)}`"
    # Without a handler, the SDK prints a traceback for each stray line that a server writes.
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    with tempfile.TemporaryFile() as log:
        try:
            return asyncio.run(_ask(command, folder, log))
        except ImportError:
            raise UnreadableError(
                f"{title} needs the mcp package. Install pytest-ctxbudget[mcp], "
                "or save its tools/list result and name that in `tools_file`."
            ) from None
        except TimeoutError:
            problem = (
                f"did not list its tools in {command.timeout:g} s. Mend it, or raise `timeout`."
            )
        except Exception as error:  # The SDK raises many types, wrapped in groups.
            problem = f"did not list its tools: {_innermost(error)}."
        raise UnreadableError(f"{title} {problem}", *output_tail(log))


async def _ask(command: Command, folder: str, log: IO[Any]) -> list[Any]:
    import anyio
    from mcp.client.client import Client
    from mcp.client.stdio import StdioServerParameters, stdio_client

    program, *arguments = command.arguments
    server = StdioServerParameters(
        command=program_path(program, folder),
        args=arguments,
        cwd=folder,
        env=environment(),
        encoding_error_handler="replace",
    )
    tools: list[Any] = []
    cursors: list[str | None] = [None]
    with anyio.fail_after(command.timeout):
        async with Client(stdio_client(server, errlog=log)) as client:  # type: ignore[arg-type]
            while True:
                page = await client.list_tools(cursor=cursors[-1])
                tools += [tool.model_dump(by_alias=True, exclude_unset=True) for tool in page.tools]
                if not page.next_cursor:
                    return tools
                if page.next_cursor in cursors:
                    raise ValueError("its pages go round in a circle")
                cursors.append(page.next_cursor)


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0] or type(error).__name__
