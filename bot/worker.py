"""Runs a heavy function in a process of its own, so that it takes no time or memory from replies.

Not by multiprocessing, which would run a host program's main module again.
"""

import asyncio
import inspect
import os
import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from nlp.console import lower_priority
from nlp.errors import NlpError
from storage.errors import StorageError

T = TypeVar("T")
_FEW_AT_ONCE = asyncio.Semaphore(2)  # each may take hundreds of megabytes


async def run_apart(function: Callable[..., T | Awaitable[T]], *arguments: object) -> T:
    """The function is one at the top of a module. Its NlpError or StorageError is raised here."""
    async with _FEW_AT_ONCE:
        return await _run(function, arguments)


async def _run(function: Callable[..., T | Awaitable[T]], arguments: tuple[object, ...]) -> T:
    # A checkout that is not installed is found by its path.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        env=environment,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,  # a traceback may quote people's words
    )
    try:
        output, _ = await process.communicate(pickle.dumps((function, arguments)))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        raise NlpError(f"The work stopped with status {process.returncode}. Is memory short?")
    result: T | NlpError | StorageError = pickle.loads(output)
    if isinstance(result, NlpError | StorageError):
        raise result
    return result


def _serve() -> None:
    lower_priority()
    function, arguments = pickle.load(sys.stdin.buffer)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        result = function(*arguments)
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
    except NlpError as error:
        result = NlpError(str(error))
    except StorageError as error:
        result = StorageError(str(error))
    pickle.dump(result, output)


if __name__ == "__main__":
    _serve()
