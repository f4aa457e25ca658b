"""JSON and JSON Lines: lists of turns, chat messages, or question and answer records."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from nlp.corpus import chat_logs
from nlp.corpus.cleaning import END
from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.formats.table import whole_pair
from nlp.corpus.input_file import InputFile
from nlp.corpus.trees import Keys, json_pieces

_TURN_LISTS = {"turns", "messages", "conversation", "conversations", "dialog", "dialogue"}
_SPEAKERS = ("role", "from", "speaker")
_TEXTS = ("content", "value", "text", "utterance")
_ASSISTANTS = ("assistant", "gpt", "chatgpt", "bot", "model", "ai")
_NOT_TALK = ("system", "developer", "tool", "function", "function_call", "observation")


def read(file: InputFile) -> Iterator[str]:
    return turns_of(file, json_pieces(file, is_record))


def is_record(keys: Keys, value: Any) -> bool:
    """An item of the root list, or of a list in the root map, unless it is one turn."""
    if keys[-1] is not None or len(keys) > 2 or (len(keys) == 2 and keys[0] is None):
        return False
    return not _is_message(value)


def turns_of(file: InputFile, records: Iterable[tuple[int, Any]]) -> Iterator[str]:
    for line, record in records:
        yield from _dialogs(file, line, record)


def _dialogs(file: InputFile, line: int, value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, list) and not any(map(_holds_dialogs, value[:1])):
        yield from _dialog(file, line, value)
    elif isinstance(value, dict) and (turns := _turn_list(value)) is not None and depth < 4:
        yield from _dialogs(file, line, turns, depth + 1)
    elif isinstance(value, dict) and (places := QUESTION_AND_ANSWER.find(value)):
        _refuse_chat_log(file, [k for at, k in enumerate(value) if at not in places], True)
        fields = list(value.values())
        question, answer = (fields[place] for place in places)
        if "instruction" in value and value.get("input"):
            question = f"{question}\n{value['input']}"
        for one in question if isinstance(question, list) else [question]:
            for other in answer if isinstance(answer, list) else [answer]:
                yield from whole_pair(file, line, _text(file, line, one), _text(file, line, other))
    elif depth < 4 and (inner := _inner_lists(value)):
        for member in inner:
            yield from _dialogs(file, line, member, depth + 1)
    else:
        _refuse_chat_log(file, value if isinstance(value, dict) else ())
        problem = "is no dialog. Give a list of turns, messages, or a question and an answer"
        raise file.error(problem, line)


def _inner_lists(value: Any) -> list[Any]:
    """What a wrapper holds, such as LCCC's splits. A list of tags is not a dialog."""
    if isinstance(value, dict):
        lists = (member for member in value.values() if isinstance(member, list))
        return [member for member in lists if all(isinstance(x, list | dict) for x in member)]
    return value if isinstance(value, list) else []


def _turn_list(record: dict[str, Any]) -> list[Any] | None:
    lists = (v for k, v in record.items() if k.lower() in _TURN_LISTS and isinstance(v, list))
    return next(lists, None)


def _holds_dialogs(value: Any) -> bool:
    return isinstance(value, list | dict) and not _is_message(value)


def _is_message(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and any(key in value for key in (*_TEXTS, "role"))
        and (any(key in value for key in _SPEAKERS) or not QUESTION_AND_ANSWER.find(value))
        and _turn_list(value) is None
    )


def _dialog(file: InputFile, line: int, turns: list[Any]) -> Iterator[str]:
    said: list[str] = []
    speakers: list[object] = []
    for turn in turns:
        if not _is_message(turn):
            said.append(_text(file, line, turn))
            speakers.append(None)
            continue
        if "from_id" in turn or "date_unixtime" in turn:
            raise file.error("is from a Telegram export. Give --format telegram", line)
        _refuse_chat_log(file, turn)
        speaker = next((turn[key] for key in _SPEAKERS if key in turn), None)
        content = _content(turn)
        if isinstance(content, list):
            parts = (_content(part) if isinstance(part, dict) else part for part in content)
            content = "\n".join(part for part in parts if isinstance(part, str))
        if speaker in _NOT_TALK or (not content and turn.get("tool_calls")):
            file.left_out["system and tool messages"] += 1
            continue
        text = _text(file, line, content)
        if speaker is not None and [speaker] == speakers[-1:]:
            said[-1] += f"\n{text}"
        else:
            said.append(text)
            speakers.append(speaker)
    is_reply = [str(speaker).lower() in _ASSISTANTS for speaker in speakers]
    if not any(is_reply):
        yield from (*said, END)
    # What the user says next is a prompt, and never a reply.
    for place in range(1, len(said)):
        if is_reply[place]:
            yield from (said[place - 1], said[place], END)


def _content(message: dict[str, Any]) -> Any:
    return next((message[key] for key in _TEXTS if key in message), None)


def _refuse_chat_log(file: InputFile, keys: Iterable[str], has_answers: bool = False) -> None:
    if not file.chosen_format and chat_logs.names_time_and_speaker(keys, has_answers):
        raise chat_logs.refusal(file)


def _text(file: InputFile, line: int, value: Any) -> str:
    if value is not None and not isinstance(value, str | int | float | Decimal):
        raise file.error("has a turn that is not text. Put the whole turn in quotes", line)
    return "" if value is None else str(value).strip()
