"""One utterance a line. A blank line ends a dialog."""

import re
from collections import Counter
from collections.abc import Iterator

from nlp.corpus.input_file import InputFile

# Runs of signs that talk has no use for, such as +++$+++, :: or =>.
_SEPARATOR = re.compile(r"(?<=\S) *([+$#:=_&%@\\]{2,}|[-=]+>|→|(?<= )(?:-+|—+|=|/)(?= )) *(?=\S)")
_CELLS = re.compile(r"[?？][,;，；]|^[^,;]+[,;](?![\s\d]|$)")
_SPEAKER = re.compile(r"([^\W\d][\w .]{0,19})[:：](?!//)|<\w+> ")
_CODE = re.compile(r"[<{\[].*[>}\],]$")


def read(file: InputFile) -> Iterator[str]:
    return (line.strip() for _, line in file.lines())


def what_is_not_talk(file: InputFile) -> str:
    """Why these are no plain utterances, or an empty string."""
    head = [line.strip() for line in file.head]

    def is_usual(count: int) -> bool:
        return count >= max(2, 0.7 * len(head))

    separators = Counter(sign for line in head for sign in set(_SEPARATOR.findall(line)))
    for sign, count in separators.most_common(1):
        if is_usual(count):
            return f"has {sign} on most lines. If that divides a pair, change it to |"
    if is_usual(sum(map(bool, map(_CELLS.search, head)))):
        return (
            "has a comma or semicolon on most lines. For questions and answers, give --format table"
        )
    if is_usual(sum(map(bool, map(_SPEAKER.match, head)))):
        return "has a speaker's name before most lines, which would be said too. Remove them"
    if is_usual(sum(map(bool, map(_CODE.match, head)))):
        return "is markup or code"
    return ""
