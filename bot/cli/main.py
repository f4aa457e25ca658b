"""Wires every command. Commands import what they need when they run, to keep start-up short."""

import typer

from bot.cli import corpus, doctor
from nlp.console import run_command

app = typer.Typer(
    help="A chat bot that learns to talk from your chats. Every command takes --config FILE.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(corpus.app, name="corpus")
app.command()(doctor.doctor)


def main() -> None:
    run_command(lambda arguments: app(arguments, prog_name="myna"))
