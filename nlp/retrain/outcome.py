"""What a retrain gives back."""

import time
from dataclasses import dataclass, field
from enum import StrEnum

from storage.values import Release


class Status(StrEnum):
    PUBLISHED = "published"
    WORSE = "worse"  # than the live release, which stays in service
    NOTHING_NEW = "nothing new"


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    live: float
    candidate: float
    is_worse: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    taken: int  # shared pairs
    left: dict[str, int]  # by reason
    waiting: int  # for an owner's review
    figures: list[Figure] = field(default_factory=list)
    rejected_base: list[Figure] = field(default_factory=list)  # if a new base was discarded
    people: dict[str, int] = field(default_factory=dict)  # at each level of consent
    report: str = ""  # the page's path


VERDICTS = {
    Status.PUBLISHED: "Published. A running bot uses it from its next reply; --rollback goes back.",
    Status.WORSE: "Not published: it is worse than the live release, which stays in service. "
    "Look through the pairs with --dry-run.",
}
_WORSE_BASE = (
    "The base model stays as it was: training on the corpus files cost more than it gained. "
    "Their pairs are answered all the same. It is tried again when the files change, with more "
    "--minutes, or with --from-scratch."
)


def describe(outcome: Outcome) -> str:
    lines = []
    if outcome.rejected_base:
        lines += [*map(_figure, outcome.rejected_base), _WORSE_BASE]
    lines.append(describe_harvest(outcome.taken, outcome.left, outcome.waiting))
    if outcome.status is not Status.NOTHING_NEW:
        return "\n".join([*lines, *map(_figure, outcome.figures), VERDICTS[outcome.status]])
    ending = ": all of these are in service already." if outcome.taken else "."
    people = ", ".join(f"{level} {count}" for level, count in outcome.people.items())
    lines += [f"Nothing new to learn{ending}", f"People at each consent level: {people}"]
    if not outcome.waiting:
        lines.append(
            "Next: ask people to send /learn share and then chat or /teach, "
            "or add dialogs with myna corpus add FILE."
        )
    return "\n".join(lines)


def describe_harvest(taken: int, left: dict[str, int], waiting: int) -> str:
    lines = [f"Took {taken:,} dialogs from the log and left {sum(left.values()):,}."]
    lines += [f"  {count:,} {reason}" for reason, count in left.items()]
    if waiting:
        lines.append(f"Waiting for an owner's approval: {waiting:,}. See them with myna review.")
    return "\n".join(lines)


def describe_rollback(serving: Release | None) -> str:
    if serving is None:
        return "Rolled back to the shipped model."
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(serving.at))
    return f"Rolled back to the release of {when}."


def _figure(figure: Figure) -> str:
    mark = " (worse)" if figure.is_worse else ""
    return f"{figure.name}: {figure.live:.2f} -> {figure.candidate:.2f}{mark}"
