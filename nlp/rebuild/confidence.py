"""Fits how sure an answer is, and how good each kind of small talk is likely to be."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from nlp.answers.matching import find_matches
from nlp.index.entry import Entry
from nlp.index.memory import MemoryIndex
from nlp.index.ranker import Evidence
from nlp.knowledge import Models
from nlp.rebuild import corpora
from nlp.rebuild.fitting import fit_logistic
from nlp.rebuild.talk_labels import FOLDER, Message, known_messages, lines_in
from nlp.rebuild.written import chats, faqs, question_groups
from nlp.reply import Origin
from nlp.responder import Responder
from nlp.starter import NAME_SLOT, situations
from nlp.talk.candidate import Candidate
from nlp.talk.writing import free_drafts
from nlp.text.language import is_chinese
from nlp.text.normalize import canonical

Weights = dict[str, dict[str, float]]
_MOST, _FEW = 0.75, 0.1  # shares of a made-up bot's intents that it is taught
# Phrasings of each intent, that share, and how many unrelated answers it has beside them.
_BOTS = ((1, 0.0, 0), (1, _MOST, 0), (1, _FEW, 0), (1, _MOST, 400), (2, _MOST, 0), (4, _MOST, 0))
_CHAT_EACH = 6  # lines of chat for each intent, since most messages are no question
# In log-odds. A chat with a few lessons is asked more look-alikes than the made-up bots are.
_SELDOM_TAUGHT = 1.7
_SENSIBLE, _SPECIFIC = 2, 3  # grades


def answer_weights(data: Path, models: Models) -> Weights:
    weights = fit_logistic(list(_answer_rows(data, models)))
    weights["few taught"] = round(weights["few taught"] - _SELDOM_TAUGHT, 4)
    return {"answer": weights}


def _answer_rows(data: Path, models: Models) -> Iterator[tuple[Evidence, bool]]:
    """Made-up bots of several sizes, asked their own questions and plain chat."""
    chance, bots = random.Random(0), faqs()
    for language in ("zh", "en"):
        groups = [g.unseen for g in question_groups() if g.language == language and g.unseen]
        bots.append([*groups, []])
    english = [turn for turns in corpora.dialogs(data, "en_byu.train") for turn in turns[:10]]
    chat = {True: [turn for turns in chats("zh") for turn in turns], False: english}
    read = cache(lambda text: models.embedder.read([text])[0])
    for *intents, unanswered in bots:
        chinese = bool(is_chinese(" ".join(intent[0] for intent in intents)))
        others = [
            g.trained[0] for g in question_groups() if g.trained and (g.language == "zh") == chinese
        ]
        remarks = chance.sample(chat[chinese], min(_CHAT_EACH * len(intents), 400))
        for phrasings, share, padding in _BOTS:
            entries, asked = _made_up_bot(intents, phrasings, share, chance)
            entries += [
                Entry(text, (text,)) for text in chance.sample(others, min(padding, len(others)))
            ]
            index = MemoryIndex(Origin.FILE, models.embedder, entries)
            for text, right in asked + [(text, "") for text in unanswered + remarks]:
                for match in find_matches([index], read(text), models.ranker.tfidf):
                    yield match.evidence, match.phrasings[0].replies[0] == right


def _made_up_bot(
    intents: list[list[str]], phrasings: int, share: float, chance: random.Random
) -> tuple[list[Entry], list[tuple[str, str]]]:
    """What it is taught, and questions with their right replies."""
    entries: list[Entry] = []
    asked = []
    for number, (title, *others) in enumerate(intents):
        chance.shuffle(others)
        if chance.random() < share or not entries:
            entries += [Entry(text, (str(number),)) for text in [title, *others[: phrasings - 1]]]
            asked += [(text, str(number)) for text in others[phrasings - 1 :]]
        elif share > _FEW:
            asked += [(text, "") for text in others[:3]]
    return entries, asked


def candidates_for(responder: Responder, message: Message) -> dict[str, Candidate]:
    """By the digest under which a grade is kept."""
    history = ["", message.before, message.text] if message.before else [message.text]
    found = responder.small_talk.candidates(responder.read(history))
    return {hashlib.sha256(each.name.encode()).hexdigest()[:6]: each for each in found}


def chooser_weights(data: Path, responder: Responder) -> Weights:
    """From talk/grades, whose lines are a message's digest and then candidate:grade."""
    messages = {message.digest: message for message in known_messages(data)}
    graded = defaultdict(list)
    for digest, *grades in map(str.split, lines_in(FOLDER / "grades")):
        found = candidates_for(responder, messages[digest]) if digest in messages else {}
        for name, grade in (each.split(":") for each in grades):
            if name in found:
                graded[found[name].model].append((found[name].evidence, int(grade)))
    weights = {}
    for model, rows in graded.items():
        weights[model] = fit_logistic([(evidence, grade >= _SENSIBLE) for evidence, grade in rows])
        sensible = [
            (evidence, grade >= _SPECIFIC) for evidence, grade in rows if grade >= _SENSIBLE
        ]
        weights[f"{model} is specific"] = fit_logistic(sensible)
    return weights


def free_draft_weights(responder: Responder) -> Weights:
    """A free draft counts as right if it is one of the starter's replies to that situation."""
    rows = []
    for situation in situations()[::3]:
        right = {canonical(reply.replace(NAME_SLOT, "")) for reply in situation.replies}
        for draft in free_drafts(responder.models.writer, responder.read([situation.spare_prompt])):
            rows.append(
                (draft.evidence, canonical(draft.wordings[0].replace(NAME_SLOT, "")) in right)
            )
    return {"free": fit_logistic(rows)}
