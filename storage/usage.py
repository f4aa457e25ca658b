"""What admins see of how the bot is doing. Kept as it happens, so that no view reads the log."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from sqlalchemy import Connection, bindparam, delete, exists, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from storage.database import Repository, in_scan_thread, in_thread
from storage.tables import activity, counters, groups, lesson_uses, misses, turns

FEWEST_FOR_A_MOOD = 5  # people; of fewer, a total would tell of one
_PRIVATE = 0
_LLM_CALLS = "language model calls on day "
_NEW = insert(activity).excluded
_COUNT = insert(activity).on_conflict_do_update(
    activity.primary_key,
    set_={name: activity.c[name] + _NEW[name] for name in ("messages", "answered", "mood")},
)
_USE = insert(lesson_uses).on_conflict_do_update(
    lesson_uses.primary_key, set_={"uses": lesson_uses.c.uses + 1}
)
_MISS = insert(misses).prefix_with("OR REPLACE")
_IS_LISTED = select(exists().where(groups.c.chat == bindparam("chat")))


class MissKind(StrEnum):
    UNANSWERED = "unanswered"
    OFFERED = "offered"
    DISLIKED = "disliked"


@dataclass(frozen=True, slots=True)
class Use:
    """One reply, as it is counted."""

    is_answered: bool
    mood: float  # of the message
    miss: MissKind | None


@dataclass(frozen=True, slots=True)
class Group:
    key: int
    id: str
    title: str


@dataclass(frozen=True, slots=True)
class Miss:
    turn: int
    text: str
    kind: MissKind


@dataclass(frozen=True, slots=True)
class Activity:
    day: date | None  # None for a total
    messages: int
    answered: int
    mood: float | None  # from -1 to 1; None for too few people


class Usage(Repository):
    @in_thread
    def list_group(self, chat: str, title: str) -> None:
        sealed = self._database.cipher.seal(json.dumps([chat, title]))
        row = {"chat": self._database.chat(chat), "sealed": sealed}
        with self._database.connect() as connection:
            connection.execute(insert(groups).prefix_with("OR REPLACE"), row)

    @in_thread
    def groups(self) -> list[Group]:
        with self._database.connect() as connection:
            rows = connection.execute(select(groups)).all()
        found = (
            Group(key, *json.loads(self._database.cipher.unseal(sealed))) for key, sealed in rows
        )
        return sorted(found, key=lambda group: (group.title, group.id))

    @in_scan_thread
    def days(self, chat: str | None, count: int) -> tuple[list[Activity], Activity]:
        """The last days on which a chat, or all private ones, had messages, and their total."""
        place = self._database.chat(chat) if chat else _PRIVATE
        sums = (func.coalesce(func.sum(activity.c[n]), 0) for n in ("messages", "answered", "mood"))
        query = select(func.count(activity.c.person.distinct()), *sums).where(
            activity.c.chat == place, activity.c.day > _today() - count
        )

        def summed(
            people: int, messages: int, answered: int, mood: float, day: int = 0
        ) -> Activity:
            shown = mood / messages if people >= FEWEST_FOR_A_MOOD else None
            return Activity(date.fromordinal(day) if day else None, messages, answered, shown)

        with self._database.connect() as connection:
            by_day = connection.execute(query.add_columns(activity.c.day).group_by("day"))
            return [summed(*row) for row in by_day], summed(*connection.execute(query).one())

    @in_thread
    def uses(self, lessons: Collection[int]) -> dict[int, int]:
        query = select(lesson_uses).where(lesson_uses.c.lesson.in_(lessons))
        with self._database.connect() as connection:
            return {row.lesson: row.uses for row in connection.execute(query)}

    @in_scan_thread
    def misses(self, chat: str, most: int) -> list[Miss]:
        """Newest first."""
        query = select(misses.c.turn, turns.c.sealed, misses.c.kind).join(turns)
        query = query.where(misses.c.chat == self._database.chat(chat))
        with self._database.connect() as connection:
            rows = connection.execute(query.order_by(misses.c.turn.desc()).limit(most)).all()
        unseal = self._database.cipher.unseal
        return [Miss(turn, unseal(sealed), MissKind(kind)) for turn, sealed, kind in rows]

    @in_thread
    def dislike(self, turn: int) -> None:
        """turn is the message whose reply was marked bad."""
        asked = select(turns.c.id, turns.c.chat, literal(MissKind.DISLIKED.value))
        asked = asked.where(turns.c.id == turn, turns.c.chat.in_(select(groups.c.chat)))
        with self._database.connect() as connection:
            connection.execute(_MISS.from_select(misses.c.keys(), asked))

    @in_thread
    def dismiss(self, chat: str, its_turns: Collection[int]) -> None:
        statement = delete(misses).filter_by(chat=self._database.chat(chat))
        with self._database.connect() as connection:
            connection.execute(statement.where(misses.c.turn.in_(its_turns)))

    @in_thread
    def take_llm_call(self, daily_limit: int) -> bool:
        """False once today's calls are used up."""
        name = f"{_LLM_CALLS}{_today()}"
        with self._database.transaction() as connection:
            if (
                used := connection.scalar(select(counters.c.value).filter_by(name=name)) or 0
            ) >= daily_limit:
                return False
            connection.execute(delete(counters).where(counters.c.name.startswith(_LLM_CALLS)))
            connection.execute(insert(counters).values(name=name, value=used + 1))
        return True


def count_reply(
    connection: Connection, chat: int, asked: tuple[int, int] | None, lesson: int | None, use: Use
) -> None:
    """asked is the logged message's turn and person."""
    if lesson:
        connection.execute(_USE, {"lesson": lesson, "uses": 1})
    row = {"chat": _PRIVATE, "person": _PRIVATE, "day": _today(), "messages": 1, "mood": 0.0}
    if connection.scalar(_IS_LISTED, {"chat": chat}):
        if not asked:
            return
        row |= {"chat": chat, "person": asked[1], "mood": use.mood}
        if use.miss:
            connection.execute(_MISS, {"turn": asked[0], "chat": chat, "kind": use.miss})
    connection.execute(_COUNT, row | {"answered": int(use.is_answered)})


def expire_activity(connection: Connection, oldest_kept: float) -> None:
    day = date.fromtimestamp(max(0.0, oldest_kept)).toordinal()
    connection.execute(delete(activity).where(activity.c.day < day))


def _today() -> int:
    return date.fromtimestamp(time.time()).toordinal()
