"""Real users' questions against taught answers: how often it is right, and how often it knows."""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, pairs, rows
from benchmarks.table import row
from nlp.corpus import sources
from nlp.reply import Reply
from nlp.responder import Responder
from nlp.settings import ReplySettings, Settings

SETS = ("en_sofmattress", "en_banking_1", "en_banking_5", "en_clinc")
SETS += ("zh_smalltalk", "zh_lcqmc", "zh_xiaobu")
CHAT = {"zh": "dialog/zh_weibo.dev", "en": "dialog/en_byu.dev"}
CHAT_LINES = 500
FIGURES = ("average precision", "wrong outright", "right outright", "right or offered", "chat")


def average_precision(replies: list[Reply], answers: list[str | None]) -> float:
    ranked = sorted(zip(replies, answers, strict=True), key=lambda each: -each[0].confidence)
    right, total = 0, 0.0
    for place, (reply, answer) in enumerate(ranked, 1):
        if reply.text == answer:
            right += 1
            total += right / place
    return total / sum(map(bool, answers))


def measure(data: Path, name: str) -> list[float]:
    asked = rows(data, f"recall/{name}.ask")[:: 3 if name == "en_clinc" else 1]
    texts, answers = ([each[key] for each in asked] for key in ("text", "answer"))
    chat = [prompt for prompt, _ in pairs(data, CHAT[name[:2]])]
    with fresh_home() as home:
        sources.add(home, Path("taught"), pairs(data, f"recall/{name}.teach"))
        always = Responder.load(Settings(replies=ReplySettings(min_confidence=0, starter=False)))
        precision = average_precision([always.reply([text]) for text in texts], answers)
        usual = Responder.load()
        # Small talk is neither an answer nor an offer, so the stages after the second are skipped.
        given = list(zip((usual.answer(usual.read([t])) for t in texts), answers, strict=True))
        chatted = [usual.answer(usual.read([t])) for t in chat[:: len(chat) // CHAT_LINES]]
    answerable = [(reply, answer) for reply, answer in given if answer]
    return [
        precision,
        fmean(reply.text != answer for reply, answer in given if reply and reply.matched),
        fmean(bool(reply) and reply.text == answer for reply, answer in answerable),
        fmean(answer in shown(reply) for reply, answer in answerable),
        fmean(bool(reply and (reply.matched or reply.suggestions)) for reply in chatted),
    ]


def shown(reply: Reply | None) -> list[str]:
    return [reply.text, *(each.answer for each in reply.suggestions)] if reply else []


def report(title: str, figures: list[float]) -> None:
    row(title, ", ".join(f"{n} {100 * f:.1f}" for n, f in zip(FIGURES, figures, strict=True)))


if __name__ == "__main__":
    measured = []
    for name in SETS:
        measured.append(measure(Path(sys.argv[1]), name))
        report(f"Answers on `{name}`", measured[-1])
    report("Their mean", list(map(fmean, zip(*measured, strict=True))))
