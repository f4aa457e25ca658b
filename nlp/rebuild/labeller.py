"""The teacher, fine-tuned to read mood and danger. It labels far more text than we have labels."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel

from nlp.encoder.reading import DANGER_LABELS
from nlp.models.arrays import padded
from nlp.rebuild import corpora
from nlp.rebuild.labels import MOODS, Labelled, danger_labelled, mood_lines
from nlp.rebuild.teacher import NAME, WIDTH, cached_outputs, token_ids
from nlp.rebuild.written import chats, near_questions
from nlp.text.normalize import normalize
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

_FROZEN_LAYERS = 5  # of 12; leaving them alone saves a third of the time
_HEAD_SPEED = 4  # the new head has further to go than the layers under it, at one learning rate
# How many times a line of each source is seen, on average.
_PASSES = {
    "en_goemotions.train": 0.75,
    "zh_brighter": 0.7,
    "starter": 0.15,
    "zh_cold": 0.4,
    "en_distress": 0.7,
    "zh_psysuicide": 3,
    "zh_danger": 1.6,
    "en_danger": 1.6,
}
# How far a line's own mood label counts beside the labeller's opinion.
_USUAL_TRUST, _TRUST = 0.5, {"zh_chat": 0.8, "en_chat": 0.8, "starter": 0.3}
# Written posts wear their mood more plainly than real ones, on which people often disagree.
_DOUBT = {"en_posts": 0.3}
_DARK = re.compile("死|杀|活着|活下去|伤害|打我|家暴|轻生|自残|消失|解脱")


class Labeller(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = AutoModel.from_pretrained(NAME, add_pooling_layer=False)
        self.body.embeddings.requires_grad_(False)
        self.body.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        self.head = nn.Linear(WIDTH, len(MOODS) + len(DANGER_LABELS))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Logits (B, moods + dangers). mask is (B, T), True on real tokens."""
        states = self.body(ids, mask).last_hidden_state * mask[:, :, None]
        pooled = states.sum(dim=1) / mask.sum(dim=1, keepdim=True)
        logits: Tensor = self.head(pooled * _HEAD_SPEED).float()
        return logits


@dataclass(frozen=True, slots=True)
class Target:
    """A line with what the small models are to make of it."""

    text: str
    source: str
    mood: Tensor  # probabilities
    danger: Tensor
    held_out: bool


def targets(data: Path, cache_folder: Path) -> list[Target]:
    """The labeller's opinion of labelled and unlabelled lines, drawn towards any label."""
    # The starter's phrasings are many and much alike, so every other one will do.
    labelled = [m for n, m in enumerate(mood_lines(data)) if m.source != "starter" or n % 2]
    labelled += danger_labelled(data)
    known = {line.text for line in labelled}
    plain = (text for text in _plain_talk(data) if text not in known)
    lines = labelled + [Labelled(text, "plain", MOODS, DANGER_LABELS) for text in plain]
    mood, danger = _soft_labels([line.text for line in lines], data, cache_folder)
    trust = torch.tensor([_TRUST.get(line.source, _USUAL_TRUST) for line in lines])[:, None]
    moods = _drawn(mood, _allowed([line.moods for line in lines], MOODS), trust)
    dangers = _drawn(danger, _allowed([line.dangers for line in lines], DANGER_LABELS), 0.85)
    doubt = torch.tensor([_DOUBT.get(line.source, 0.0) for line in lines])[:, None]
    moods = moods.lerp(torch.full_like(moods, 1 / len(MOODS)), doubt)
    return [
        Target(line.text, line.source, its_mood, its_danger, line.held_out)
        for line, its_mood, its_danger in zip(lines, moods, dangers, strict=True)
    ]


def _plain_talk(data: Path) -> list[str]:
    """Everyday messages, practical questions, and counselling talk, where danger is common."""
    texts = corpora.chat_sentences(data)[::3]
    texts += [turn for chat in chats("zh") for turn in chat][::2]
    texts += [text for family in near_questions() for intent in family for text in intent[:2]]
    counselled = (turn for turns in corpora.dialogs(data, "zh_smile") for turn in turns[::2])
    texts += [turn for turn in counselled if _DARK.search(turn) and len(turn) < 70]
    return list(dict.fromkeys(map(normalize, texts)))


def _drawn(logits: Tensor, is_allowed: Tensor, trust: Tensor | float) -> Tensor:
    among_allowed = logits.masked_fill(~is_allowed, -1e4).softmax(dim=1)
    return logits.softmax(dim=1).lerp(among_allowed, trust)


def _soft_labels(texts: Sequence[str], data: Path, cache_folder: Path) -> tuple[Tensor, Tensor]:
    """Each text's logits for mood and for danger."""

    def label(ids: Tensor) -> Tensor:
        logits: Tensor = _tuned(data, cache_folder)(ids, torch.ones_like(ids))
        return logits

    logits = torch.from_numpy(cached_outputs(texts, cache_folder / "labels", label)).float()
    return logits[:, : len(MOODS)], logits[:, len(MOODS) :]


def _allowed(names: Sequence[Sequence[str]], every: Sequence[str]) -> Tensor:
    """The mask (N, classes), True on the classes that a line may have."""
    return torch.tensor([[name in its_names for name in every] for its_names in names])


@cache
@torch.inference_mode(False)  # it is first asked for while labelling
def _tuned(data: Path, cache_folder: Path) -> Labeller:
    labeller, path = Labeller(), cache_folder / "labeller.safetensors"
    if path.exists():
        labeller.load_state_dict(load_file(path), strict=False)
    else:
        _fine_tune(labeller, _mix(data), cache_folder / "labeller-checkpoint.safetensors")
        save_file({k: v for k, v in labeller.named_parameters() if v.requires_grad}, path)
    return labeller.eval().bfloat16()


def _mix(data: Path) -> list[Labelled]:
    by_source = defaultdict(list)
    for line in mood_lines(data) + danger_labelled(data):
        if not line.held_out:
            by_source[line.source].append(line)
    chance, mix = random.Random(0), []
    for source, lines in by_source.items():
        whole, part = divmod(_PASSES.get(source, 1), 1)
        mix += lines * int(whole) + chance.sample(lines, int(part * len(lines)))
    return mix


def _fine_tune(labeller: Labeller, lines: Sequence[Labelled], checkpoint: Path) -> None:
    encoded = token_ids([line.text for line in lines])
    batches = Batches([len(ids) for ids in encoded], tokens=900)
    moods = _allowed([line.moods for line in lines], MOODS)
    dangers = _allowed([line.dangers for line in lines], DANGER_LABELS)

    def loss_at(step: int) -> Tensor:
        rows = batches.rows(step)
        ids, lengths = map(torch.from_numpy, padded([encoded[row] for row in rows]))
        logits = labeller(ids, torch.arange(ids.shape[1]) < lengths[:, None])
        mood, danger = logits.split([len(MOODS), len(DANGER_LABELS)], dim=1)
        return _loss_among(mood, moods[rows]) + _loss_among(danger, dangers[rows])

    train(labeller, loss_at, Plan("Fine-tuning", len(batches), 8e-5, checkpoint=checkpoint))


def _loss_among(logits: Tensor, is_allowed: Tensor) -> Tensor:
    """Minus the log-probability that the class is one of those allowed."""
    return -logits.log_softmax(dim=1).masked_fill(~is_allowed, -1e4).logsumexp(dim=1).mean()
