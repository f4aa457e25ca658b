"""myna sentiment and myna train-sentiment."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.talk import AsJson, Words
from nlp.console import input_batches, printable, require_training, tell
from nlp.errors import NlpError

if TYPE_CHECKING:
    from nlp.sentiment.analyzer import Sentiment

_COLOURS = {"negative": (220, 70, 55), "positive": (30, 160, 100)}
_UNREADABLE = "unreadable: the model knows only Chinese and English"


def sentiment(text: Words = None, as_json: AsJson = False) -> None:
    """Label the mood of TEXT or of each input line."""
    from nlp.sentiment.analyzer import SentimentAnalyzer

    analyzer = SentimentAnalyzer.load()
    show = _as_json if as_json else _coloured if sys.stdout.isatty() else _plain
    for batch in [[" ".join(text)]] if text else input_batches():
        typer.echo("\n".join(map(show, analyzer.analyze(batch))))


def _as_json(found: "Sentiment") -> str:
    fields = {
        "label": found.label,
        "probabilities": {label: round(p, 4) for label, p in found.probabilities.items()},
        "words": [{"word": word.text, "weight": round(word.weight, 4)} for word in found.words],
        "readable": found.readable,
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain(found: "Sentiment") -> str:
    verdict = f"{found.label}\t{found.confidence:.2f}" if found.readable else _UNREADABLE
    return f"{verdict}\t{' '.join(printable(found.text).splitlines())}"


def _coloured(found: "Sentiment") -> str:
    """The more a word counted, the stronger the colour behind it."""
    if not found.readable or not (words := found.words):
        return _plain(found)
    red, green, blue = _COLOURS.get(found.label, (70, 120, 210))
    heaviest, text = max(word.weight for word in words), printable(found.text)
    shown, end = f"{found.label} {found.confidence:.0%}  ", 0
    for word in words:
        share, part = word.weight / heaviest, text[max(end, word.start) : word.end]
        shade = (int(red * share), int(green * share), int(blue * share))
        shown += text[end : word.start] + (
            typer.style(part, "bright_white", shade) if share > 0.3 else part
        )
        end = word.end
    return shown


def train_sentiment(
    train: Annotated[
        Path | None, typer.Argument(help="CSV, TSV or JSON Lines: text, label.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="Rows to stop on. Else part of TRAIN.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the shipped model.")] = False,
) -> None:
    """Fine-tune the sentiment model on your own rows and labels."""
    from nlp.files import numbered_folders, remove_folder, staged_folder
    from nlp.home import home_folder
    from nlp.sentiment.analyzer import OWN_MODELS, SentimentAnalyzer

    if reset == bool(train):
        raise NlpError("Give either a file to train on or --reset.")
    models = home_folder() / OWN_MODELS
    earlier = numbered_folders(models)
    if train:
        from nlp.corpus.labelled import read_labelled

        given, given_dev = read_labelled(train), read_labelled(dev) if dev else None
        require_training()
        from nlp.encoder.bilstm import load_encoder
        from nlp.progress_bar import showing_progress
        from nlp.sentiment.train import fine_tune, split_off_dev

        rows, checked = (given, given_dev) if given_dev else split_off_dev(given)
        tell(f"Training on {len(rows):,} rows, checking on {len(checked):,}.")
        target = models / str(int(earlier[-1].name) + 1 if earlier else 1)
        with staged_folder(target) as stage, showing_progress():
            fine_tune(rows, checked, load_encoder(), stage)
        analyzer = SentimentAnalyzer.load()
        guesses = [found.label for found in analyzer.analyze([text for text, _ in checked])]
        _print_confusion(analyzer.labels, [label for _, label in checked], guesses)
        if checked is rows:
            tell("Too few rows to keep any back, so these figures are on the training rows.")
    for folder in earlier:
        remove_folder(folder)
    tell(f"The model in {models} now serves." if train else "The shipped model serves again.")


def _print_confusion(labels: list[str], truths: list[str], guesses: list[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from nlp.sentiment.figures import macro_f1

    counts = Counter(zip(truths, guesses, strict=True))
    table = Table("true \\ given", title="Confusion matrix", box=None)
    for label in labels:
        table.add_column(Text(printable(label)), justify="right")
    for label in labels:
        table.add_row(Text(printable(label)), *(str(counts[label, given]) for given in labels))
    Console(width=10_000).print(table)
    accuracy = sum(counts[label, label] for label in labels) / len(truths)
    print(f"Accuracy {accuracy:.1%}, macro-F1 {macro_f1(truths, guesses):.1%}")
