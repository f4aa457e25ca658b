"""Chat in the terminal, typed or piped."""

import asyncio
import getpass
import io
import os
import sys
import threading
import time
import zipfile
from collections.abc import AsyncIterator
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from bot.conversation import TERMINAL_CHAT, open_conversation
from bot.events import Message, Person, Response
from nlp.console import input_lines, printable
from nlp.settings import Settings


def terminal_person() -> str:
    return f"terminal:{getpass.getuser()}"


async def chat(settings: Settings) -> None:
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG") or "C"
    # An English locale is what most machines have, and says little about the person.
    person = Person(terminal_person(), locale if locale.startswith("zh") else "C", is_owner=True)
    typed = sys.stdin.isatty()
    results, messages = Console(soft_wrap=True), Console(stderr=True, soft_wrap=True)

    async def say_later(text: str) -> None:
        _show(results, Response(text), typed)

    async with open_conversation(settings) as conversation:
        if typed:
            messages.print(Text("Say something. /help lists the commands, Ctrl-D leaves.", "dim"))
        async for line in _lines(typed):
            message = Message(str(time.time_ns()), TERMINAL_CHAT, person, line, say_later=say_later)
            if line.strip() and (response := await conversation.handle(message)):
                _show(results, response, typed)
                if response.then:
                    messages.print(Text(response.then.text, "dim"))


def _show(console: Console, response: Response, typed: bool) -> None:
    text = Text(printable(response.text), "cyan" if typed else "")
    for span in response.spans:
        text.stylize("bold yellow", span.start, span.end)
    console.print(text)
    # Shown and not saved: a file would be personal words lying about unencrypted.
    if response.attachment and not response.attachment.is_picture:
        content = response.attachment.content
        if response.attachment.name.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = archive.read(archive.namelist()[0])
        console.print(Text(printable(content.decode("utf-8-sig"))))


async def _lines(typed: bool) -> AsyncIterator[str]:
    """Reads in a daemon thread, so that reports arrive meanwhile and Ctrl-C leaves at once."""
    if not typed:
        lines = input_lines()
        while (piped := await asyncio.to_thread(next, lines, None)) is not None:
            yield piped
        return
    with suppress(ImportError):
        import readline  # noqa: F401  # gives input() its editing keys
    loop, answers = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def ask() -> None:
        try:
            loop.call_soon_threadsafe(answers.put_nowait, input("> "))
        except EOFError:
            loop.call_soon_threadsafe(answers.put_nowait, None)

    while True:
        threading.Thread(target=ask, daemon=True).start()
        if (line := await answers.get()) is None:
            return
        yield line
