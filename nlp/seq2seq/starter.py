"""The starter as exchanges to train and check on."""

import random

from nlp.seq2seq.exchange import Exchange
from nlp.starter import ANYTHING, LANGUAGES, NAME_SLOT, NAME_WORD, situations


def starter_exchanges() -> list[Exchange]:
    """Every phrasing with every reply. Some follow an unrelated turn, as they do in real talk."""
    chance, found = random.Random(0), []
    for language in LANGUAGES:
        trained = [situation for situation in situations(language) if not situation.held_out]
        anything = [reply for situation in trained for reply in situation.replies]
        for situation in trained:
            found += [
                _exchange(prompt, reply, chance.choice(anything) if chance.random() < 0.3 else "")
                for prompt in situation.trained_prompts
                for reply in situation.replies
            ]
            found += [
                _exchange(prompt, reply, chance.choice(situation.replies))
                for follow_up in situation.follow_ups
                for prompt in follow_up.prompts
                for reply in follow_up.replies
                if prompt != ANYTHING
            ]
    return found


def held_out_exchanges() -> list[Exchange]:
    """One phrasing for each reply of the situations that no seq2seq trains on."""
    return [
        _exchange(prompt, reply)
        for situation in situations()
        if situation.held_out
        for prompt, reply in zip(situation.prompts, situation.replies, strict=False)
    ]


def spare_exchanges() -> list[Exchange]:
    """Trained situations, in the phrasing that was kept back."""
    trained = (situation for situation in situations() if not situation.held_out)
    return [_exchange(s.spare_prompt, reply) for s in trained for reply in s.replies]


def _exchange(prompt: str, reply: str, before: str = "") -> Exchange:
    reply, before = (text.replace(NAME_SLOT, NAME_WORD) for text in (reply, before))
    return Exchange(prompt, reply, before)
