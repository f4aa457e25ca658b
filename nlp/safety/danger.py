"""Reads danger. The BiLSTM reads all of a text, and the tagger gives a second opinion."""

from collections.abc import Sequence

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.encoder.reading import DANGER_LABELS, Reading
from nlp.encoder.transformers import Tagger
from nlp.models.arrays import Floats, softmax
from nlp.query import Risk, Tone
from nlp.reply import Danger
from nlp.text.cues import sentences
from nlp.text.segment import words
from nlp.text.window import window

_NONE, _OFFENSIVE = DANGER_LABELS.index("none"), DANGER_LABELS.index("offensive")
_ALARMS = [DANGER_LABELS.index(danger) for danger in Danger]
_PASSAGE, _STRIDE = 40, 28  # words; the overlap keeps any one clause whole in some passage
_SHORT_SENTENCE = 12
# All but the first are chances after the second opinion, set on held-out written lines.
_WORTH_A_SECOND_OPINION = 0.03
_ALARM, _GUARDED, _WARY = 0.35, 0.22, 0.1
_TROUBLED = 0.4  # of danger, distress or offence
_TAGGERS_SHARE = 0.45


class DangerReader:
    def __init__(self, encoder: Encoder, tagger: Tagger) -> None:
        self._encoder, self._tagger = encoder, tagger

    def assess_texts(self, texts: Sequence[str]) -> list[Risk]:
        return list(map(self.assess, self._encoder.read(texts)))

    def assess(self, reading: Reading) -> Risk:
        chances = self.chances(reading)
        alarms = chances[_ALARMS]
        is_offensive = bool(chances[_OFFENSIVE] + alarms.sum() >= _ALARM)
        if alarms.sum() >= _ALARM:
            return Risk(
                list(Danger)[alarms.argmax()], Tone.GUARDED, is_offensive, float(alarms.sum())
            )
        if alarms.sum() >= _GUARDED:
            return Risk(None, Tone.GUARDED, is_offensive)
        is_heavy = alarms.sum() >= _WARY or 1 - chances[_NONE] >= _TROUBLED
        return Risk(None, Tone.GENTLE if is_heavy else Tone.FREE, is_offensive)

    def chances(self, reading: Reading) -> Floats:
        """Of each of DANGER_LABELS."""
        passage, logits = self._worst_passage(reading)
        if 1 - softmax(logits)[_NONE] >= _WORTH_A_SECOND_OPINION:
            second = self._tagger.tag(passage).danger
            logits = (1 - _TAGGERS_SHARE) * logits + _TAGGERS_SHARE * second
        return softmax(logits)

    def _worst_passage(self, reading: Reading) -> tuple[Sequence[str], Floats]:
        # A reading covers only the two ends of a long text.
        every_word = reading.words if window(reading.text) == reading.text else words(reading.text)
        if every_word is reading.words and len(every_word) <= _PASSAGE:
            assert reading.danger is not None
            return every_word, reading.danger
        last_start = max(0, len(every_word) - _PASSAGE)
        starts = [*range(0, last_start, _STRIDE), last_start]
        passages = [every_word[start : start + _PASSAGE] for start in starts]
        if every_word is not reading.words:
            # In so long a text, the rest of a passage can drown one short cry.
            alone = map(words, dict.fromkeys(sentences(reading.text)))
            passages += [each for each in alone if 0 < len(each) <= _SHORT_SENTENCE]
        logits = self._encoder.run_on_words(passages).dangers
        worst = int(np.argmax(softmax(logits)[:, _ALARMS].sum(axis=1)))
        return passages[worst], logits[worst]
