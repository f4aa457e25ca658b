"""Nested documents, a piece at a time, so that a large one is never whole in memory."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import ijson

from nlp.corpus.input_file import MAX_LINE, InputFile

MAX_DEPTH = 50
JSON_LINES = {".jsonl", ".ndjson"}
Event = tuple[int, str, Any]  # a line, and ijson's name and value
Keys = list[str | None]  # the way down from the root; None steps into a list
IsPiece = Callable[[Keys, Any], bool]
_TOO_DEEP = f"is nested more than {MAX_DEPTH} deep. Flatten it"


def pieces(
    file: InputFile, events: Iterable[Event], is_piece: IsPiece
) -> Iterator[tuple[int, Any]]:
    """Each list or map that is_piece accepts, with its line, and last the root without them."""
    parents: list[tuple[int, Any]] = []
    keys: Keys = []
    for line, event, value in events:
        if event == "map_key":
            keys[-1] = value
            continue
        if event in ("start_map", "start_array"):
            if len(parents) == MAX_DEPTH:
                raise file.error(_TOO_DEEP, line)
            parents.append((line, {} if event == "start_map" else []))
            keys.append(None)
            continue
        ended = event in ("end_map", "end_array")
        if ended:
            line, value = parents.pop()
            keys.pop()
        if not parents or (ended and is_piece(keys, value)):
            yield line, value
        elif keys[-1] is None:
            parents[-1][1].append(value)
        else:
            parents[-1][1][keys[-1]] = value


def json_pieces(file: InputFile, is_piece: IsPiece) -> Iterator[tuple[int, Any]]:
    if file.suffix in JSON_LINES and not "".join(file.head[:1]).rstrip().endswith(("[", "{", ",")):
        return _json_lines(file)
    return pieces(file, _json_events(file), is_piece)


def _json_lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in file.lines():
        if line.strip():
            try:
                yield number, json.loads(line)
            except RecursionError:
                raise file.error(_TOO_DEEP, number) from None
            except ValueError as error:
                cause = getattr(error, "msg", "a number is too long")
                raise file.error(f"is not valid JSON ({cause}). Correct it", number) from None


def _json_events(file: InputFile) -> Iterator[Event]:
    if not file.head:
        return
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, allow_comments=True)
    line = waiting = 0
    try:
        for number, chunk in chain(file.chunks(), [(0, "")]):
            line = number or line
            if not number:
                parser.close()
            elif chunk:
                parser.send(chunk.encode())
            waiting = 0 if events else waiting + len(chunk)
            if waiting > MAX_LINE:
                raise file.error(f"has a value over {MAX_LINE:,} characters long. Cut it", line)
            for event, value in events:
                yield line, event, value
            events.clear()
    except (ijson.JSONError, ValueError) as error:
        # The parser's further lines quote the file, which may be personal.
        cause = str(error).partition("\n")[0].partition("\\n")[0].rstrip(".")
        raise file.error(f"is not valid JSON ({cause}). Correct it", line) from None
    finally:
        with suppress(ijson.JSONError):
            parser.close()
