"""Rephrased questions against taught pairs: python -m benchmarks.recall_quality DATA"""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, pairs, rows
from nlp.corpus import sources
from nlp.reply.responder import Responder
from nlp.settings import ReplySettings, Settings


def answers(taught: list[tuple[str, str]], texts: list[str], replies: ReplySettings) -> list[str]:
    with fresh_home() as home:
        sources.add(home, Path("taught"), taught)
        responder = Responder.load(Settings(replies=replies))
        return [responder.reply([text]).text for text in texts]


def main(data: Path) -> None:
    alone = ReplySettings(mode="recall", min_confidence=0, starter=False)
    for name in ("zh_smalltalk", "en_clinc"):
        taught, asked = pairs(data, f"recall/{name}.teach"), rows(data, f"recall/{name}.ask")
        known = sorted({answer for _, answer in taught})
        texts = [row["text"] for row in asked]
        for title, replies in (("recall alone", alone), ("defaults", ReplySettings())):
            given = list(zip(asked, answers(taught, texts, replies), strict=True))
            right = fmean(text == row["answer"] for row, text in given if row["answer"])
            strangers = fmean(text in known for row, text in given if not row["answer"])
            print(f"{name}, {title}: right {right:.1%}, strangers given an answer {strangers:.1%}")
        untaught = set(known[::5])
        near = [row["text"] for row in asked if row["answer"] in untaught]
        rest = [pair for pair in taught if pair[1] not in untaught]
        wrong = fmean(text in known for text in answers(rest, near, ReplySettings()))
        print(f"{name}, defaults: near misses given a wrong answer {wrong:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
