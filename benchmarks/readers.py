"""myna corpus add in each format, and export, for 2,000 and 20,000 pairs. Indexing is included."""

import csv
import json
import sys
from pathlib import Path

import openpyxl
import pysubs2
import yaml

from benchmarks.public import MYNA, fresh_home, pairs, seconds_of
from benchmarks.table import growth

Pairs = list[tuple[str, str]]
MANY = 20_000
TEMPLATES = {
    "pairs.txt": "{}|{}\n",
    "lines.txt": "{}\n{}\n\n",
    "turns.txt": "{}\t{}\n",
    "chat.conv": "E\nM {}\nM {}\n",
}
OTHERS = ("faq.csv", "faq.xlsx", "chat.jsonl", "chat.json", "chat.yml", "film.srt", "result.json")


def write(path: Path, found: Pairs) -> None:
    turns = list(enumerate(turn for pair in found for turn in pair))
    with path.open("w", encoding="utf-8", newline="") as file:
        match path.name:
            case "faq.csv":
                csv.writer(file).writerows([("question", "answer"), *found])
            case "faq.xlsx":
                sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
                for pair in [("question", "answer"), *found]:
                    sheet.append(pair)
                book.save(path)
            case "chat.jsonl":
                file.writelines(json.dumps({"turns": pair}) + "\n" for pair in found)
            case "chat.json":
                json.dump({"train": found}, file)
            case "chat.yml":
                yaml.safe_dump({"conversations": list(map(list, found))}, file, allow_unicode=True)
            case "film.srt":
                film = pysubs2.SSAFile()
                film.extend(pysubs2.SSAEvent(n * 2000, n * 2000 + 1500, t) for n, t in turns[::2])
                film.to_file(file, "srt")
            case "result.json":
                messages = [telegram_message(n // 2, text) for n, text in turns[::2]]
                json.dump(
                    {"name": "g", "type": "private_group", "id": 5, "messages": messages}, file
                )
            case name:
                file.writelines(TEMPLATES[name].format(*pair) for pair in found)


def telegram_message(number: int, text: str) -> dict[str, object]:
    return {
        "id": number + 1,
        "type": "message",
        "date": "2025-01-01T00:00:00",
        "date_unixtime": str(1_735_689_600 + 20 * number),
        "from": f"Member {number % 7}",
        "from_id": f"user{100 + number % 7}",
        "text": text,
    }


def timed(name: str, found: Pairs) -> tuple[float, float]:
    with fresh_home() as home:
        write(file := home.with_name(name), found)
        options = ["--all-speakers"] if name == "result.json" else []
        return seconds_of(MYNA, "corpus", "add", file, *options), seconds_of(
            MYNA, "corpus", "export"
        )


def main(data: Path) -> None:
    every = (
        pair for name in ("zh_weibo.train", "zh_cped") for pair in pairs(data, f"dialog/{name}")
    )
    found = [pair for pair in every if not set("|｜\t\n") & set("".join(pair))][:MANY]
    for name in (*TEMPLATES, *OTHERS):
        large, small = timed(name, found), timed(name, found[: MANY // 10])
        growth(f"Add {MANY:,} pairs from `{name}`", large[0], small[0])
        if name == "pairs.txt":
            growth("Export them", large[1], small[1])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
