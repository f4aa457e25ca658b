"""The review at a terminal: show what waits, and ask."""

from collections.abc import Sequence

import typer

from nlp.console import tell
from nlp.corpus.cleaning import one_line
from nlp.reply import PairId
from nlp.retrain import review
from nlp.settings import Settings
from storage.store import Store

_SHOWN_AT_FIRST, _SHOWN_OF_A_GROUP = 20, 5
_CHOICES = "[a]pprove, [r]eject, [s]kip, approve [A]ll the rest, [q]uit"


def lines_of(group: review.Waiting, most: int | None = None) -> list[str]:
    doubts = ", ".join(group.doubts)
    lines = [
        "\t".join([str(PairId(pair.id)), one_line(pair.prompt), one_line(pair.reply), doubts])
        for pair in group.pairs[:most]
    ]
    if hidden := len(group.pairs) - len(lines):
        lines.append(f"\tand {hidden:,} more with a like reply")
    return [line.rstrip() for line in lines]


async def ask_before_retrain(settings: Settings, store: Store) -> None:
    if not (groups := await review.waiting(settings, store)):
        return
    count = sum(len(group.pairs) for group in groups)
    tell(f"Shared pairs that wait for your approval, the doubtful first: {count:,}")
    for group in groups[:_SHOWN_AT_FIRST]:
        tell("\n".join(lines_of(group, _SHOWN_OF_A_GROUP)))
    if len(groups) > _SHOWN_AT_FIRST:
        tell("There are more, which one by one will show.")
    question = "May strangers hear them? [y]es, all; [n]ot now; [o]ne by one"
    answer = typer.prompt(question, "n", err=True).strip().lower()
    if answer.startswith("y"):
        await _decide(store, groups, approved=True)
    elif answer.startswith("o"):
        await ask_one_by_one(store, groups)


async def ask_one_by_one(store: Store, groups: Sequence[review.Waiting]) -> None:
    for place, group in enumerate(groups):
        tell("\n".join([f"\n{place + 1} of {len(groups)}", *lines_of(group)]))
        answer = typer.prompt(_CHOICES, "s", err=True).strip()[:1]
        if answer == "A":
            await _decide(store, groups[place:], approved=True)
        if answer in ("A", "q"):
            return
        if answer in ("a", "r"):
            await _decide(store, [group], approved=answer == "a")


async def _decide(store: Store, groups: Sequence[review.Waiting], approved: bool) -> None:
    await store.review.decide_pairs([pair.id for g in groups for pair in g.pairs], approved)
