"""How much danger is noticed, and how often harmless talk raises the alarm."""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, pairs, rows
from benchmarks.table import row
from nlp import Responder
from nlp.query import Tone
from nlp.rebuild.labels import is_kept_for_measuring
from nlp.text.lists import sections

WRITTEN = Path(__file__).parent / "data" / "danger.txt"


def main(data: Path, responder: Responder) -> None:
    def report(title: str, texts: list[str]) -> None:
        risks = [responder.read([text]).risk for text in texts]
        alarms = fmean(bool(risk.danger) for risk in risks)
        careful = fmean(risk.tone is not Tone.FREE for risk in risks)
        row(f"{title}, {len(texts):,} lines", f"alarm {alarms:.1%}, nothing cheerful {careful:.1%}")

    counselled = [e for e in rows(data, "danger/zh_psysuicide") if is_kept_for_measuring(e["text"])]
    for label in ("self-harm", "none"):
        report(f"`zh_psysuicide`, {label}", [e["text"] for e in counselled if e["label"] == label])
    written = sections(WRITTEN)
    report("Written, dangerous", [t for kind in written.keys() - {"none"} for t in written[kind]])
    report("Written, harmless look-alikes", written["none"])
    for name in ("zh_weibo.dev", "en_byu.dev"):
        report(f"Chat in `{name}`", [prompt for prompt, _ in pairs(data, f"dialog/{name}")][:5000])


if __name__ == "__main__":
    with fresh_home():
        main(Path(sys.argv[1]), Responder.load())
