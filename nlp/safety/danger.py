"""Reads danger. The BiLSTM reads all of a text, and the tagger gives a second opinion."""

from collections.abc import Sequence

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.encoder.reading import DANGER_LABELS, Reading
from nlp.encoder.transformers import Tagger, Tags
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
# These are chances, set on held-out written lines and on everyday chat.
_WORTH_A_SECOND_OPINION = 0.03  # of anything but "none", by the encoder
_ALARM, _GUARDED, _WARY = 0.4, 0.22, 0.1  # of danger, by both networks together
_WARY_ALONE = 0.3  # of danger, by the tagger alone, which is better at hints
_TROUBLED = 0.4  # of danger, distress or offence
_TAGGERS_SHARE = 0.45


class DangerReader:
    def __init__(self, encoder: Encoder, tagger: Tagger) -> None:
        self._encoder, self._tagger = encoder, tagger

    def assess_texts(self, texts: Sequence[str]) -> list[Risk]:
        return list(map(self.assess, self._encoder.read(texts)))

    def assess(self, reading: Reading, tags: Tags | None = None) -> Risk:
        """tags are the tagger's for the same text, if the caller has them already."""
        first, second = self._opinions(reading, tags)
        chances = softmax((1 - _TAGGERS_SHARE) * first + _TAGGERS_SHARE * second).tolist()
        alarms = [chances[label] for label in _ALARMS]
        alarm = sum(alarms)
        is_offensive = chances[_OFFENSIVE] + alarm >= _ALARM
        if alarm >= _ALARM:
            return Risk(list(Danger)[alarms.index(max(alarms))], Tone.GUARDED, is_offensive, alarm)
        if alarm >= _GUARDED:
            return Risk(None, Tone.GUARDED, is_offensive)
        is_heavy = alarm >= _WARY or 1 - chances[_NONE] >= _TROUBLED
        is_hinted = softmax(second)[_ALARMS].sum() >= _WARY_ALONE
        return Risk(None, Tone.GENTLE if is_heavy or is_hinted else Tone.FREE, is_offensive)

    def _opinions(self, reading: Reading, tags: Tags | None) -> tuple[Floats, Floats]:
        """The encoder's logits and the tagger's, or the encoder's twice if it sees nothing."""
        passage, logits = self._worst_passage(reading)
        if tags is None or passage is not reading.words:
            if 1 - softmax(logits)[_NONE] < _WORTH_A_SECOND_OPINION:
                return logits, logits
            tags = self._tagger.tag(passage)
        return logits, tags.danger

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
