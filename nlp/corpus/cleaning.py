"""From the turns that a reader finds to dialogs worth keeping."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice

from nlp.text.segment import HAN

END = ""  # what a reader gives between two dialogs
MAX_TURN = 4096  # the longest message that Telegram sends
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_WIDE = f"{HAN}\u3000-\u303f\uff00-\uffef“”…"
_HAN = re.compile(f"[{HAN}]")
_SPACED_HAN = re.compile(f"[{HAN}] (?=[{_WIDE}])")
_UNSPACED = re.compile(r"\w\w")
_SPACED_SCRIPT = re.compile(f"[^\\W{HAN}]")
_SEGMENTERS_SPACE = re.compile(f"(?<=[{_WIDE}]) +| +(?=[{_WIDE}.,!?:;~])")


def clean(text: str) -> str:
    if not text.isprintable():
        text = (
            _UNSEEN.sub("", text)
            .replace("\xa0", " ")
            .replace("\u2028", "\n")
            .replace("\u2029", "\n")
        )
    return unicodedata.normalize("NFC", text.strip())


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def clean_dialogs(turns: Iterator[str], left_out: Counter[str]) -> Iterator[Iterable[str]]:
    """A turn that is left out ends its dialog, so that its neighbours are not made a pair."""
    start = list(islice(turns, 500))
    unspace = _unspacer("\n".join(start))

    def kept(turn: str) -> str:
        turn = unspace(clean(turn))
        if len(turn) > MAX_TURN:
            left_out[f"turns over {MAX_TURN:,} characters"] += 1
            return END
        return turn

    for is_dialog, dialog in groupby(map(kept, chain(start, turns)), bool):
        if is_dialog:
            opening = list(islice(dialog, 2))
            if len(opening) == 2:
                yield chain(opening, dialog)  # noqa: B031
            else:
                left_out["turns with nothing before or after"] += 1


def _unspacer(sample: str) -> Callable[[str], str]:
    """A segmenter puts a space after every other character, a writer after one in ten."""
    spaced = len(_SPACED_HAN.findall(sample))
    if spaced <= 0.25 * len(_HAN.findall(sample)):
        return str
    if spaced > 20 and not _UNSPACED.search(sample):  # LCCC spaces even letters and digits
        return lambda text: text.replace(" ", "")
    return _join_words


def _join_words(text: str) -> str:
    if text.isascii():
        return text
    return _SEGMENTERS_SPACE.sub("", text) if _SPACED_SCRIPT.search(text) else text.replace(" ", "")
