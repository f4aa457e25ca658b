"""Wires every command. Commands import what they need when they run, to keep start-up short."""

import typer

from bot.cli import admin, corpus, doctor, review, sentiment, talk
from nlp.console import run_command
from nlp.retrain.command import retrain

app = typer.Typer(
    help="A chat bot that learns to talk from your chats. Every command takes --config FILE.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(talk.serve_or_chat)
app.add_typer(corpus.app, name="corpus")
for command in (
    talk.run,
    talk.chat,
    talk.reply,
    sentiment.sentiment,
    sentiment.train_sentiment,
    review.review,
    admin.web,
    retrain,
    admin.evaluate,
    doctor.doctor,
    admin.forget,
    admin.backup,
    admin.restore,
):
    app.command()(command)


def main() -> None:
    run_command(lambda arguments: app(arguments, prog_name="myna"))
