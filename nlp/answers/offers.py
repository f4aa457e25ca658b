"""The wording of an offer, and reading a choice from it."""

import re
from collections.abc import Sequence

from nlp.reply import Suggestion
from nlp.text.language import Language, in_script
from nlp.text.normalize import canonical

_MAYBE = {"en": "I'm not sure, but this may be it:", "zh": "我不太确定，你要问的也许是这个："}
_WHICH = {
    "en": "Do you mean one of these? Reply with its number.",
    "zh": "你想问的是下面哪一个？回复序号就行。",
}
NO_ANSWER = {"en": "I don't have an answer to that yet.", "zh": "这个问题我还没有答案。"}
_LONGEST_TITLE = 200
_CHOICE = re.compile(r"(?:no|number|#|第)?([123一二三])[个条]?")


def worded(suggestions: Sequence[Suggestion], language: Language) -> str:
    if len(suggestions) == 1:
        opening = in_script(_MAYBE[language[:2]], language)
        return f"{opening}\n\n{suggestions[0].question}\n{suggestions[0].answer}"
    lines = (f"{n}. {shown_title(each.question)}" for n, each in enumerate(suggestions, 1))
    return "\n".join([in_script(_WHICH[language[:2]], language), *lines])


def shown_title(title: str) -> str:
    line = " ".join(title.split())
    half = _LONGEST_TITLE // 2
    return line if len(line) <= _LONGEST_TITLE else f"{line[:half]} … {line[-half:]}"


def chosen_title(message: str, before: str) -> str | None:
    """The question that message picks by its number, if before was an offer of several."""
    opening, *lines = before.split("\n")
    if len(message) > 12 or canonical(opening) not in map(canonical, _WHICH.values()):
        return None
    if not (choice := _CHOICE.fullmatch(canonical(message))):
        return None
    number = "123一二三".index(choice[1]) % 3
    return lines[number].partition(". ")[2] if number < len(lines) else None
