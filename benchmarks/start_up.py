"""Each myna command on the least input, beside importing torch. The median of five runs."""

import sys
from statistics import median

from benchmarks.public import MYNA, fresh_home, seconds_of
from benchmarks.table import lasting, row

COMMANDS = (
    "--help",
    "reply 你好",
    "sentiment 真讨厌",
    "chat",
    "corpus add FAQ",
    "corpus list",
    "corpus search 开门",
    "corpus export",
    "retrain --dry-run",
    "doctor",
    "forget 42",
    "backup ZIP",
)

with fresh_home() as home:
    faq, backup = home.with_name("faq.txt"), home.with_name("backup.zip")
    faq.write_text("几点开门|早上九点\n", "utf-8")
    torch = median(seconds_of(sys.executable, "-c", "import torch") for _ in range(5))

    def report(title: str, seconds: float) -> None:
        row(title, lasting(seconds), f"`import torch` {lasting(torch)}", f"{seconds / torch:.2f}")

    def run(command: str) -> float:
        backup.unlink(missing_ok=True)
        arguments = ({"FAQ": faq, "ZIP": backup}.get(word, word) for word in command.split())
        return seconds_of(MYNA, *arguments)

    report("The very first `myna reply 你好`, which indexes the starter", run("reply 你好"))
    for command in COMMANDS:
        report(f"`myna {command}`", median(run(command) for _ in range(5)))
