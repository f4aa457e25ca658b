"""The commands that talk."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nlp.console import input_lines, printable, tell

if TYPE_CHECKING:
    from nlp.seq2seq.model import Seq2Seq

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


def reply(
    text: Words = None,
    as_json: AsJson = False,
    mode: ModeOption = None,
    cosines: Annotated[
        bool, typer.Option("--cosines", help="Print a vectors model's words with their cosines.")
    ] = False,
) -> None:
    """Reply to TEXT or to each input line, each as a new conversation. Nothing is logged."""
    from bot.settings import Settings
    from nlp.responder import Responder

    responder = Responder.load(Settings.load(), mode)
    for line in [" ".join(text)] if text else input_lines():
        if cosines:
            print(_with_cosines(responder.knowledge.seq2seq, line, as_json), flush=True)
            continue
        answer = responder.reply([line])
        if as_json:
            fields = {
                "text": answer.text,
                "source": answer.source,
                "confidence": round(answer.confidence, 3),
                "danger": answer.danger,
                "matched": answer.matched,
                "suggestions": list(map(asdict, answer.suggestions)),
            }
            shown = json.dumps(fields, ensure_ascii=False)
        else:
            # Piped replies stay one a line, to match their prompts.
            shown = printable(answer.text if text else " ".join(answer.text.splitlines()))
        print(shown, flush=True)


def _with_cosines(model: "Seq2Seq", prompt: str, as_json: bool) -> str:
    from nlp.seq2seq.search import likeliest
    from nlp.text.segment import words
    from nlp.text.window import window

    state = model.read(words(window(prompt)))
    tokens = likeliest(model.step, state)
    found = [
        {"word": model.vocabulary.tokens[token], "cosine": round(float(cosine), 2)}
        for token, cosine in zip(tokens, model.cosines(state, tokens), strict=True)
    ]
    if as_json:
        return json.dumps({"words": found}, ensure_ascii=False)
    return "  ".join(f"{each['word']} {each['cosine']:.2f}" for each in found)
