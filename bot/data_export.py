"""The file for /mydata. It stays in memory, since it is personal."""

import io
import json
import zipfile
from collections.abc import AsyncIterator, Iterable
from itertools import chain, repeat

from bot.events import Attachment
from bot.model_threads import ModelThreads
from storage.copies import SECTIONS, PersonalCopy

NAME = "myna-data.json"
_LARGEST_UNPACKED = 4 << 20  # bytes; a larger file is sent as a zip


async def export_data(copy: PersonalCopy, threads: ModelThreads) -> Attachment:
    """It is packed as it is read, so that even a huge log takes little memory."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(NAME, "w") as file:
            async for lines in _json_lines(copy):
                await threads.collect_aside(file.write(line.encode()) for line in lines)
        if archive.getinfo(NAME).file_size <= _LARGEST_UNPACKED:
            return Attachment(NAME, archive.read(NAME))
    return Attachment("myna-data.zip", packed.getvalue())


async def _json_lines(copy: PersonalCopy) -> AsyncIterator[Iterable[str]]:
    """One record a line, a page at a time."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for section in SECTIONS:
        yield ["{" if section == SECTIONS[0] else "\n ],", f'\n "{section}": [']
        commas = chain([""], repeat(","))
        async for records in copy.pages(section):
            yield (f"{next(commas)}\n  {encode(record)}" for record in records)
    yield ["\n ]\n}\n"]
