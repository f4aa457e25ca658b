"""SubRip, SubStation and WebVTT: what is spoken, in one language."""

import html
import re
from collections import Counter
from collections.abc import Iterator

import pysubs2

from nlp.corpus.cleaning import END
from nlp.corpus.input_file import InputFile
from nlp.text.segment import has_han

PAUSE_MS = 5000
MAX_LINES, MAX_CUE = 500_000, 2000
_TIMING = re.compile(r"\s*(\d+:)?\d+:\d+[,.]\d+\s*-->\s*(\d+:)?\d+:\d+[,.]\d+")
_MEANT_AS_TIMING = re.compile(r"\s*\d+:\d+[:,.]\S*\s*-->|.*-->\s*\d+:\d+[:,.]\d")
_EVENT = re.compile(r"Dialogue:[^,]*,(\s*-?\d+:\d+:\d+\.\d+,){2}")
_UNSPOKEN_STYLE = re.compile(
    r"(?<![a-z])(op|ed|staff|title|signs?|songs?|lyrics?|karaoke|notes?|logo|credits?)(?![a-z])"
    "|歌词|歌詞|注释|註釋|标题|標題|片头|片尾",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"https?://|www\.|字幕[组組由]|本字幕|(翻译|翻譯|校对|校對|时间轴|時間軸|压制|壓制|后期|总监|片源)\s*[:：]"
    r"|仅供(学习|交流)|\b(subtitles?|subs|captions?|captioned|synced|sync|corrected|ripped) by\b",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|^[A-Z][A-Z ]+:")
_KANA = re.compile("[\u3041-\u30fa]")
_NEXT_SPEAKER = re.compile(r"(?:^|\s)[-–－](?!-)\s*")
_WORD = re.compile(r"\w")


def read(file: InputFile) -> Iterator[str]:
    cues = [(cue, lines) for cue in _cues(file) if (lines := _spoken(file, cue))]
    if sum(any(map(_is_chinese, lines)) for _, lines in cues) * 4 > len(cues):
        # Japanese written in kanji alone is told from Chinese by the style that it shares.
        sizes = Counter(cue.style for cue, _ in cues)
        foreign = Counter(cue.style for cue, lines in cues if all(map(_KANA.search, lines)))
        cues = [
            (cue, [line for line in lines if _is_chinese(line)])
            for cue, lines in cues
            if foreign[cue.style] < 0.6 * sizes[cue.style]
        ]
        cues = [(cue, lines) for cue, lines in cues if lines]
        file.left_out["cues in another language"] += sizes.total() - len(cues)
    silent_from, last = 0, None
    for cue, lines in cues:
        if cue.start - silent_from > PAUSE_MS:
            yield END
        elif lines == last and cue.start <= silent_from:  # one line drawn in several layers
            lines = []
        silent_from, last = max(silent_from, cue.end), lines or last
        text = " ".join(" ".join(lines).split())
        yield from filter(None, _NEXT_SPEAKER.split(text) if _NEXT_SPEAKER.match(text) else [text])


def _is_chinese(line: str) -> bool:
    return has_han(line) and not _KANA.search(line)


def _spoken(file: InputFile, cue: pysubs2.SSAEvent) -> list[str]:
    if len(cue.text) <= MAX_CUE and cue.is_text and not _UNSPOKEN_STYLE.search(cue.style):
        text = cue.plaintext
        if not _CREDIT.search(text) and not any(note in text for note in "♪♫"):
            lines = (html.unescape(_ASIDE.sub("", line)).strip() for line in text.splitlines())
            if spoken := [line for line in lines if _WORD.search(line)]:
                return spoken
    file.left_out["credits, songs, signs and sounds"] += 1
    return []


def _cues(file: InputFile) -> list[pysubs2.SSAEvent]:
    is_substation = any(line.startswith(("[Script Info]", "Dialogue:")) for line in file.head)
    is_vtt = any(line.startswith("WEBVTT") for line in file.head)
    kept: list[str] = []
    in_cue = False
    for number, line in file.lines():
        if number > MAX_LINES:
            raise file.error(f"has over {MAX_LINES:,} lines. Give each film a file of its own")
        is_timed = (
            line.startswith("Dialogue:") if is_substation else bool(_MEANT_AS_TIMING.match(line))
        )
        if line.isspace() and line != "\n" and kept and _TIMING.match(kept[-1]):
            continue  # YouTube opens a cue with a line of one space
        if is_timed and not (_EVENT if is_substation else _TIMING).match(line):
            raise file.error("has a time that cannot be read. Correct it", number)
        # pysubs2 would take WebVTT's notes and cue names for speech.
        in_cue = is_timed or (in_cue and bool(line.strip()))
        if in_cue or not is_vtt:
            kept.append(line)
    kind = "ass" if is_substation else "vtt" if is_vtt else "srt"
    try:
        return sorted(pysubs2.SSAFile.from_string("".join(kept), kind))
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise file.error(f"cannot be read as subtitles ({error}). Save it as .srt") from None
