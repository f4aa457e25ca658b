"""The commands that talk."""

import json
from typing import Annotated, Literal

import typer

from nlp.console import input_lines, printable, tell

Words = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
ModeOption = Annotated[
    Literal["hybrid", "recall", "generate"] | None, typer.Option(help="Instead of replies.mode.")
]


def serve_or_chat(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    from bot.settings import Settings

    if Settings.load().telegram.token:
        run()
    else:
        tell(
            "No Telegram token is set, so let's talk here. For Telegram, ask @BotFather for a "
            "token and put it in config.toml as telegram.token, or in MYNA_TELEGRAM__TOKEN."
        )
        chat()


def run() -> None:
    """Serve Telegram."""
    from bot.settings import Settings
    from bot.telegram.serve import serve

    serve(Settings.load())


def chat() -> None:
    """Chat in the terminal, or answer piped lines as one conversation."""
    import asyncio

    from bot import terminal
    from bot.settings import Settings

    asyncio.run(terminal.chat(Settings.load()))


def reply(text: Words = None, as_json: AsJson = False, mode: ModeOption = None) -> None:
    """Reply to TEXT or to each input line, each as a new conversation. Nothing is logged."""
    from bot.settings import Settings
    from nlp.reply.responder import Responder

    responder = Responder.load(Settings.load(), mode)
    for line in [" ".join(text)] if text else input_lines():
        answer = responder.reply([line])
        if as_json:
            fields = {"text": answer.text, "source": answer.source}
            shown = json.dumps(
                fields | {"confidence": round(answer.confidence, 3)}, ensure_ascii=False
            )
        else:
            # Piped replies stay one a line, to match their prompts.
            shown = printable(answer.text if text else " ".join(answer.text.splitlines()))
        print(shown, flush=True)
