"""A FAQ as people write one: Q: and A: labels, Markdown headings, or QnA Maker's .qna."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nlp.corpus.formats.table import whole_pair
from nlp.corpus.input_file import InputFile
from nlp.text.cues import is_question


def _label(names: str) -> re.Pattern[str]:
    """Such as "Q:", "**Q1.**", "2. 问：" or "【问】"."""
    opening = r"[\s#>*-]*(?:\d+[.、)] ?\**)?"
    plain, bracketed = (
        rf"(?:{names}) ?[\d一二三四五六七八九十]*\**(?: ?[:：]|[.、．](?!\w\.))",
        rf"[【\[](?:{names})\d*[】\]]",
    )
    return re.compile(rf"{opening}(?:{plain}|{bracketed})\**\s*", re.I)


_QUESTION, _ANSWER = _label("q|question|问|問|问题|問題"), _label("a|ans|answer|答|答案|回答")
_INLINE_ANSWER = re.compile(r"(?:\s+A|\s*答)[:：]\s*")
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*$|\*\*([^*]+[?？])\*\*\s*$")
_QNA_QUESTION = re.compile(r"#+\s?\?\s*(.*)")
_NUMBERING = re.compile(r"^\d+[.、)] *(?!\d)")
_SECTION = re.compile(r"#{1,6}\s|(?:[一二三四五六七八九十]+、|第.部分)[^，。：]{1,12}$")
_RULE = re.compile(r"\s*([-=*_])\1{2,}\s*$")
_DEEPEST = 7  # the level of a question in bold


@dataclass(slots=True)
class _Item:
    line: int
    questions: list[str]
    body: list[str] = field(default_factory=list)
    level: int = 0

    @property
    def asks(self) -> bool:
        return is_question(self.questions[0])

    def is_title(self, before_level: int) -> bool:
        """Of the file or of a section, given the level of the heading that follows."""
        if before_level > self.level:
            return not (self.answer and (self.asks or self.level > 1))
        return not (self.asks or self.answer)

    @property
    def answer(self) -> str:
        lines = "".join(self.body).strip().split("\n")
        return "\n".join(lines[:-1] if _RULE.match(lines[-1]) else lines).strip()


def is_labelled(line: str) -> bool:
    return bool(_QUESTION.match(line) or _ANSWER.match(line))


def has_labels(file: InputFile) -> bool:
    questions = list(filter(_QUESTION.match, file.head))
    answers = sum(map(bool, map(_ANSWER.match, file.head)))
    if questions:
        return bool(answers) or any(map(_INLINE_ANSWER.search, questions))
    # Or only the answers are labelled. With B: lines too, it is a dialog between A and B.
    return answers > 1 and not any(line.startswith(("B:", "B：", "B.")) for line in file.head)


def has_question_headings(file: InputFile) -> bool:
    headings = list(filter(_HEADING.match, file.head))
    questions = sum(is_question(heading.lstrip("#* ")) for heading in headings)
    return questions > 0 and 2 * questions >= len(headings)


def has_headings(file: InputFile) -> bool:
    return any(map(_HEADING.match, file.head))


def read(file: InputFile) -> Iterator[str]:
    is_qna = any(map(_QNA_QUESTION.match, file.head))
    for item in _qna(file) if is_qna else _labelled(file) if has_labels(file) else _headed(file):
        for question in item.questions:
            yield from whole_pair(file, item.line, question, item.answer)


def _labelled(file: InputFile) -> Iterator[_Item]:
    """Several questions in a row are phrasings of the answer that follows them."""
    item, is_answering = None, False
    for number, line, is_code in _with_question_labels(file):
        if not is_code and (label := _QUESTION.match(line)):
            if item and not is_answering and "\n" in item.questions[-1]:
                raise file.error("has a question whose answer lacks its A:. Add it", item.line)
            if item is None or is_answering:
                yield from filter(None, [item])
                item = _Item(number, [])
            question, *answer = _INLINE_ANSWER.split(line[label.end() :], maxsplit=1)
            item.questions.append(question.strip("* \t\n"))
            item.body, is_answering = answer, bool(answer)
        elif item and not is_answering and (label := _ANSWER.match(line)):
            item.body, is_answering = [line[label.end() :]], True
        elif item is None or (not is_code and _SECTION.match(line)):
            file.left_out["titles"] += bool(line.strip())
        elif is_answering:
            item.body.append(line)
        else:
            item.questions[-1] = f"{item.questions[-1]}\n{line}".strip()
    yield from filter(None, [item])


def _with_question_labels(file: InputFile) -> Iterator[tuple[int, str, bool]]:
    """Where only answers are labelled, the line before each is its question."""
    if any(map(_QUESTION.match, file.head)):
        yield from _lines(file)
        return
    held: list[tuple[int, str, bool]] = []  # the last line with words, and the blanks after it
    for number, line, is_code in _lines(file):
        if line.strip():
            if held and not is_code and _ANSWER.match(line):
                question = _NUMBERING.sub("", held[0][1].strip("#* \t\n"))
                held = [(held[0][0], f"Q: {question}", False)]
            yield from held
            held = []
        held.append((number, line, is_code))
    yield from held


def _headed(file: InputFile) -> Iterator[_Item]:
    item = None
    for number, line, is_code in _lines(file):
        heading = None if is_code else _HEADING.match(line)
        level = len(heading[1]) if heading and heading[1] else _DEEPEST
        # A heading inside an answer belongs to it.
        is_inside = item and item.asks and level > item.level and not is_question(line)
        if heading and not is_inside:
            if item and item.is_title(before_level=level):
                file.left_out["titles"] += 1
            elif item:
                yield item
            title = (heading[2] or heading[3] or "").strip("* ")
            item = _Item(number, [_NUMBERING.sub("", title)], level=level)
        elif item:
            item.body.append(line)
    yield from filter(None, [item])


def _qna(file: InputFile) -> Iterator[_Item]:
    """Phrasings follow the question as a list, and the answer stands in a fence."""
    item, is_listing = None, False
    for number, line, is_code in _lines(file):
        if is_code:
            if item and not line.lstrip().startswith("```"):
                item.body.append(line)
        elif question := _QNA_QUESTION.match(line):
            yield from filter(None, [item])
            item, is_listing = _Item(number, [question[1].strip()]), True
            continue
        if item and is_listing and not is_code and line.startswith("- "):
            item.questions.append(line[2:].strip())
        elif line.strip():
            is_listing = False  # filters and prompts are lists too
    yield from filter(None, [item])


def _lines(file: InputFile) -> Iterator[tuple[int, str, bool]]:
    """Each with whether it belongs to a fenced block."""
    is_inside = False
    for number, line in file.lines():
        is_fence = line.lstrip().startswith("```") and line.count("```") == 1
        yield number, line, is_inside or is_fence
        is_inside ^= is_fence
