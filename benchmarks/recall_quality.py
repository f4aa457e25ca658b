"""Rephrased questions against taught pairs, beside ChatterBot."""

import random
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.peers import chatterbot
from benchmarks.public import fresh_home, pairs, rows
from benchmarks.table import row
from nlp.corpus import sources
from nlp.reply.responder import Responder
from nlp.settings import ReplySettings, Settings

PEER_QUESTIONS = 200  # a sample, since it is slow


def answers(taught: list[tuple[str, str]], texts: list[str], replies: ReplySettings) -> list[str]:
    with fresh_home() as home:
        sources.add(home, Path("taught"), taught)
        responder = Responder.load(Settings(replies=replies))
        return [responder.reply([text]).text for text in texts]


def right(asked: list[dict[str, str]], given: list[str]) -> float:
    return fmean(text == each["answer"] for each, text in zip(asked, given, strict=True))


def main(data: Path) -> None:
    alone = ReplySettings(mode="recall", min_confidence=0, starter=False)
    for name in ("zh_smalltalk", "en_clinc"):
        taught, every = pairs(data, f"recall/{name}.teach"), rows(data, f"recall/{name}.ask")
        asked, known = [each for each in every if each["answer"]], {answer for _, answer in taught}
        texts = [each["text"] for each in asked]
        strangers = [each["text"] for each in every if not each["answer"]]
        ours = right(asked, answers(taught, texts, alone))
        some = random.Random(0).sample(asked, PEER_QUESTIONS)
        theirs = right(some, chatterbot(name[:2], taught, [each["text"] for each in some])[0])
        row(
            f"Rephrased `{name}`: right in `recall` mode, always answering",
            f"{ours:.1%}",
            f"ChatterBot {theirs:.1%}",
            f"{(1 - ours) / (1 - theirs):.2f} of its errors",
        )
        given = answers(taught, texts + strangers, ReplySettings())
        row("The same with default settings", f"{right(asked, given[: len(texts)]):.1%}")
        share = fmean(text in known for text in given[len(texts) :])
        row("Strangers that get a taught answer", f"{share:.1%}")
        untaught = set(sorted(known)[::5])
        near = [each["text"] for each in asked if each["answer"] in untaught]
        rest = [pair for pair in taught if pair[1] not in untaught]
        share = fmean(text in known for text in answers(rest, near, ReplySettings()))
        row("Near misses that get a wrong answer", f"{share:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
