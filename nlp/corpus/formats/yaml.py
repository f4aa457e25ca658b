"""ChatterBot's YAML, and any other shape that is read from JSON."""

from collections.abc import Iterator
from types import SimpleNamespace

import yaml

from nlp.corpus.formats.json import is_record, turns_of
from nlp.corpus.input_file import InputFile
from nlp.corpus.trees import Event, pieces

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(file: InputFile) -> Iterator[str]:
    roots_and_records = pieces(file, _events(file), is_record)
    return turns_of(file, ((line, value) for line, value in roots_and_records if value))


def _events(file: InputFile) -> Iterator[Event]:
    """Parsed but not loaded, so that "no" and "1.10" stay as they were typed."""
    lines, line = file.lines(), 1
    stream = SimpleNamespace(read=lambda _: next(lines, (0, ""))[1])
    wants_key: list[bool | None] = [None]  # for each open map; None for a list
    try:
        for event in yaml.parse(stream, _LOADER):
            line = event.start_mark.line + 1 if event.start_mark else line
            is_key = wants_key[-1]
            if isinstance(event, yaml.NodeEvent) and is_key is not None:
                wants_key[-1] = not is_key
            if isinstance(event, yaml.ScalarEvent):
                yield line, "map_key" if is_key else "string", event.value
            elif isinstance(event, yaml.CollectionEndEvent):
                yield line, "end_array" if wants_key.pop() is None else "end_map", None
            elif isinstance(event, yaml.NodeEvent):
                if is_key or isinstance(event, yaml.AliasEvent):
                    raise file.error("has an alias or a nested key. Put the text in quotes", line)
                is_map = isinstance(event, yaml.MappingStartEvent)
                wants_key.append(is_map or None)
                yield line, "start_map" if is_map else "start_array", None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        problem = f"is not valid YAML ({error.problem}). Check its quotes and indentation"
        raise file.error(problem, mark.line + 1 if mark else line) from None
    except yaml.YAMLError:
        raise file.error("is followed by a control character. Delete it", line) from None
