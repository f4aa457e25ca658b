"""What the bot knows about a person. A fact stays in their own words, under its topic."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_FACTS = 100


@dataclass(frozen=True, slots=True)
class Fact:
    topic: str  # such as "name", "home" or "like"
    subject: str  # a pet or a person in their life, or empty for themselves
    text: str
    key: str  # a later fact with the same key replaces this one
    name: str = ""  # as it was typed, if the fact gives one


def with_told(known: Sequence[Fact], told: Sequence[Fact]) -> list[Fact]:
    """Oldest first."""
    replaced = {fact.key for fact in told}
    return [*(fact for fact in known if fact.key not in replaced), *told][-MOST_FACTS:]
