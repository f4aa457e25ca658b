"""Which language and script someone writes in, and writing back in it."""

import re
from collections.abc import Sequence
from typing import Literal

from nlp.text.normalize import converter, normalize, to_traditional
from nlp.text.segment import HAN, has_han

Language = Literal["zh-Hans", "zh-Hant", "en"]

_HAN = re.compile(f"[{HAN}]")
_SPACED_WORD = re.compile(f"[^\\W\\d_{HAN}]+")
_NO_SPACE = re.compile(r" (?=[,.!?;:)%…-])|(?<=[(/-]) ")
_CAPITAL = re.compile(r"(?:^|(?<=[.!?] ))[a-z]|\bi\b")
# What someone will type or follow, and so must stay as it is.
_RUN = r"[^\s，。！？；：、,（）()]"
_LITERAL = re.compile(
    r"(```.*?```|`[^`\n]*`|「[^「」\n]*」|“[^“”\n]*”|\"[^\"\n]*\""
    rf"|(?:[a-z]{{2,9}}://|www\.|[@#]){_RUN}+"
    rf"|(?<!{_RUN}){_RUN}*?(?:\d{{3}}|[/\\_]|\.[a-z]){_RUN}*"
    rf"|(?:密[码碼]|口令|暗[号號]|[账帐賬帳][号號]|用[户戶]名|[验驗][证證][码碼]|邀[请請][码碼]|兑换码|兌換碼)"
    rf"[是为為：: ]+{_RUN}+)",
    re.S | re.I,
)
_FULL_WIDTH = str.maketrans(",!?;:()", "，！？；：（）")


def is_chinese(text: str) -> bool | None:
    """None for a text without letters, such as an emoji or a number."""
    characters, spaced = len(_HAN.findall(text)), len(_SPACED_WORD.findall(text))
    return characters * 1.5 >= spaced if characters or spaced else None


def language_of(text: str, usual: Language | None = None) -> Language:
    """usual settles what the text leaves open: an emoji, "ok", characters of both scripts."""
    chinese = is_chinese(text)
    if chinese is None or (not chinese and usual and len(text.strip()) <= 4):
        return usual or "zh-Hans"
    if not chinese:
        return "en"
    characters = "".join(_HAN.findall(text))
    simplified, traditional = (
        len(characters.encode(code, "ignore")) for code in ("gb2312", "big5")
    )
    if traditional > simplified and normalize(characters) != characters:
        return "zh-Hant"
    return "zh-Hant" if traditional == simplified and usual == "zh-Hant" else "zh-Hans"


def in_script(text: str, language: Language) -> str:
    if language == "en" or not has_han(text) or language_of(text) == language:
        return text
    convert = to_traditional if language == "zh-Hant" else converter("tw2s").convert
    # split puts what it matched at the odd places.
    return "".join(p if n % 2 else convert(p) for n, p in enumerate(_LITERAL.split(text)))


def written_out(words: Sequence[str]) -> str:
    """Normalised words as a person would write them."""
    text = " ".join(words)
    if is_chinese(text):
        return re.sub(r"(?<![a-z\d]) | (?![a-z\d/])", "", text).translate(_FULL_WIDTH)
    return _CAPITAL.sub(lambda letter: letter[0].upper(), _NO_SPACE.sub("", text))
