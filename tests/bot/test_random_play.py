"""Admins, members and strangers act at random, while a plain model of the rules watches."""

import itertools
import random
import time
from collections import Counter
from dataclasses import dataclass

import pytest

from bot import admin
from nlp.retrain import review
from tests.world import OWNER, pairs_of

pytestmark = pytest.mark.slow

PEOPLE = ["11", "12", "13", "14"]
ADMINS = {"-1": "11", "-2": "12"}  # everyone also has a private chat, as None
LEVELS = ["off", "here", "share"]


@dataclass
class Planted:
    """A pair whose reply occurs nowhere else."""

    question: str
    answer: str
    chat: str
    authors: set
    is_lesson: bool
    is_offered: bool  # all its authors were at share, and have been since
    is_approved: bool = False
    is_erased: bool = False  # for good
    is_removed: bool = False  # unless a restore brings it back


class Play:
    def __init__(self, world, seed, folder, monkeypatch):
        self.world, self.chance, self.folder = world, random.Random(seed), folder
        self.planted, self.levels, self.saved, self.heard = [], {}, None, Counter()
        self.offset, real = 0, time.time
        monkeypatch.setattr(time, "time", lambda: real() + self.offset)

    def someone(self):
        return self.chance.choice(PEOPLE), self.chance.choice([*ADMINS, None])

    def level(self, who, group):
        return self.levels.get((who, group or who), "off")

    async def say(self, who, text, group, **fields):
        return await self.world.say(who, text, group, admin=ADMINS.get(group) == who, **fields)

    def new_pair(self):
        first, second = (
            "".join(self.chance.choice("bdglmnprv") + self.chance.choice("aeo") for _ in range(5))
            for _ in range(2)
        )
        return f"where is the {first}?", f"next to the {second}"

    async def consent(self):
        (who, group), level = self.someone(), self.chance.choice([*LEVELS, "share", "share"])
        await self.say(who, f"/learn {level}", group)
        self.levels[who, group or who] = level
        for pair in self.planted:
            if who in pair.authors and pair.chat == (group or who):
                pair.is_offered &= level == "share"
                pair.is_erased |= level == "off" and not pair.is_lesson

    async def teach(self):
        (who, group), (question, answer) = self.someone(), self.new_pair()
        await self.say(who, f"/teach {question} | {answer}", group)
        pair = Planted(
            question, answer, group or who, {who}, True, self.level(who, group) == "share"
        )
        pair.is_erased = group is not None and ADMINS[group] != who
        self.planted.append(pair)

    async def overhear(self):
        two, group = self.chance.sample(PEOPLE, 2), self.chance.choice(list(ADMINS))
        question, answer = self.new_pair()
        asked = await self.say(two[0], question, group, addressed=False)
        await self.say(two[1], answer, group, addressed=False, quote=asked.message)
        levels = {self.level(who, group) for who in two}
        pair = Planted(question, answer, group, set(two), False, levels == {"share"})
        pair.is_erased = "off" in levels
        self.planted.append(pair)

    async def meddle(self):
        """Anyone tries to unteach any lesson, and to mark its answer."""
        if not (lessons := [pair for pair in self.planted if pair.is_lesson]):
            return
        pair, who = self.chance.choice(lessons), self.chance.choice(PEOPLE)
        group = pair.chat if pair.chat in ADMINS else None
        is_its_admin = ADMINS.get(pair.chat, pair.chat) == who
        if not is_its_admin:
            await self.say(who, pair.question, group)
            await self.say(who, "/bad", group)
        if group and not is_its_admin:
            await self.say(who, f"/teach {pair.question} | somewhere else", group)
        await self.say(who, f"/unteach {pair.question}", group)
        pair.is_removed |= is_its_admin

    async def forget(self):
        who = self.chance.choice(PEOPLE)
        await self.say(who, "/forget yes", None)
        self.levels = {key: level for key, level in self.levels.items() if key[0] != who}
        for pair in self.planted:
            pair.is_erased |= who in pair.authors

    async def approve(self):
        waiting = await review.passing(self.world.settings, self.world.store)
        for chosen in self.chance.sample(waiting, (len(waiting) + 1) // 2):
            await self.world.say(OWNER, f"/review approve p{chosen.id}")
            for pair in self.planted:
                pair.is_approved |= pair.answer == chosen.reply
        await self.world.publish()

    async def jump(self):
        self.offset = self.chance.choice([0, -600, -86400, 365 * 86400])
        await self.world.restart()

    async def back_up(self):
        file = await admin.back_up(self.world.settings, self.folder / f"{self.chance.random()}.zip")
        self.saved = file, [pair.is_removed for pair in self.planted], dict(self.levels)

    async def restore(self):
        if not self.saved:
            return
        file, was_removed, levels = self.saved
        await admin.restore(self.world.settings, file)
        for pair, removed in itertools.zip_longest(self.planted, was_removed, fillvalue=True):
            pair.is_removed = removed
        for who, chat in self.levels | levels:
            found = await self.world.store.people.membership(f"telegram:{chat}", f"telegram:{who}")
            assert found.level <= LEVELS.index(self.levels.get((who, chat), "off"))
            self.levels[who, chat] = LEVELS[found.level]

    async def check(self):
        for chat in {pair.chat for pair in self.planted}:
            stored = {each.reply for each in await pairs_of(self.world.store, f"telegram:{chat}")}
            for pair in (pair for pair in self.planted if pair.chat == chat):
                assert (pair.answer in stored) == (not pair.is_erased and not pair.is_removed), pair
        for pair in self.chance.sample(self.planted, min(3, len(self.planted))):
            who, group = self.someone()
            said = (await self.say(who, pair.question, group)).text
            for other in (other for other in self.planted if other.answer in said):
                is_home = other.chat == (group or who)
                assert not (other.is_erased or other.is_removed), other
                assert is_home or (other.is_offered and other.is_approved), other
                self.heard["at home" if is_home else "elsewhere"] += 1


@pytest.mark.parametrize("seed", range(3))
async def test_nobody_hears_what_is_kept_from_them_and_no_pair_goes_without_cause(
    world, seed, tmp_path, monkeypatch
):
    play = Play(world, seed, tmp_path, monkeypatch)
    weights = {"consent": 10, "teach": 8, "overhear": 8, "meddle": 4, "approve": 4}
    weights |= {"forget": 1, "jump": 1, "back_up": 1, "restore": 1}
    for action in play.chance.choices(list(weights), list(weights.values()), k=160):
        await getattr(play, action)()
        await play.check()
    assert play.heard["at home"]
    # The rules would also hold if nothing were ever shared.
    question, answer = play.new_pair()
    await world.share("15", f"{question} | {answer}")
    await world.approve_all()
    await world.publish()
    assert await world.ask("16", question) == answer
