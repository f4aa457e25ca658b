"""One self-contained HTML page for each retrain. Of what people shared, it holds only counts."""

import time
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from nlp.corpus.published import Published
from nlp.knowledge import Models
from nlp.models.folder import ModelFolder
from nlp.retrain.material import corpus_sample
from nlp.retrain.outcome import VERDICTS, Outcome
from nlp.seq2seq.model import KIND, Seq2Seq
from nlp.seq2seq.search import likeliest
from nlp.settings import Settings
from nlp.text.language import written_out
from nlp.text.segment import words
from nlp.text.window import window

_KEPT = 10
_PROMPTS = ("你好", "今天好累啊", "你喜欢吃什么", "谢谢你", "good morning", "I lost my keys")
_COLOURS = {"training": "#2563eb", "held-out": "#c2410c"}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; margin-bottom: 1rem }
th, td { text-align: left; padding: .3rem .6rem .3rem 0; border-bottom: 1px solid #ddd }
td { overflow-wrap: break-word; max-width: 20rem }
svg { width: 100%; font-size: 13px }
"""


def write_report(
    settings: Settings, models: Models, live: Published, candidate: Published, outcome: Outcome
) -> Path:
    base = Seq2Seq(candidate.base_path(settings.home), models.encoder)
    body = [f"<p>{escape(VERDICTS[outcome.status])}</p>"]
    figures = (
        (each.name, f"{each.live:,.2f}", f"{each.candidate:,.2f}{' (worse)' * each.is_worse}")
        for each in outcome.figures
    )
    body += ["<h2>Before and after</h2>", _table(("Figure", "Before", "After"), figures)]
    went_in = [("Shared by people", f"{outcome.taken:,}")]
    went_in += [(f"Left in the log: {why}", f"{n:,}") for why, n in outcome.left.items()]
    if candidate.base != live.base and (training := base.folder.settings.get("training")):
        body += ["<h2>Loss of the base model</h2>", _chart(training["curves"])]
        went_in += [(name, f"{used:,} (it holds {n:,})") for name, n, used in training["parts"]]
        went_in.append(("The starter", f"{training['starter']:,}"))
    if candidate.tuned_model:
        tuned = ModelFolder(candidate.model_path(settings.home), KIND)
        body += ["<h2>Loss in tuning</h2>", _chart(tuned.settings["tuning"])]
    prompts = [
        *dict.fromkeys(each.prompt for each in corpus_sample(settings, models, 8)[:8]),
        *_PROMPTS,
    ]
    body += [
        "<h2>What went in</h2>",
        _table(("Source", "Pairs, repeats included"), went_in),
        "<h2>What the base model writes</h2>",
        "<p>Its own drafts, without recall, ranking or filters.</p>",
        _table(("Prompt", "Reply"), ((window(p), _draft(base, p)) for p in prompts)),
    ]
    return _save(settings.home / "reports", "\n".join(body))


def _save(folder: Path, body: str) -> Path:
    title = time.strftime("Myna retrain, %Y-%m-%d %H:%M")
    folder.mkdir(exist_ok=True)
    path = folder / time.strftime("retrain-%Y%m%d-%H%M%S.html")
    path.write_text(
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style>\n<h1>{title}</h1>\n{body}\n</html>\n",
        "utf-8",
        "replace",
    )
    for old in sorted(folder.glob("retrain-*.html"))[:-_KEPT]:
        old.unlink()
    return path


def _draft(model: Seq2Seq, prompt: str) -> str:
    tokens = likeliest(model.step, model.read(words(window(prompt))))
    return written_out(model.vocabulary.decode(tokens)) or "(nothing)"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    return f"<table>{row('th', heads)}{''.join(row('td', cells) for cells in rows)}</table>"


def _chart(curves: Mapping[str, Sequence[tuple[int, float]]]) -> str:
    curves = {name: points for name, points in curves.items() if points}
    steps, losses = zip(*(point for points in curves.values() for point in points), strict=True)
    last, low, high = max(steps), min(losses), max(losses) + 1e-6
    left, right, top, bottom = 50, 690, 30, 230
    shapes = [f'<text x="{right}" y="{bottom + 20}" text-anchor="end">{last:,} steps</text>']
    for line in range(5):
        y, loss = bottom + (top - bottom) * line / 4, low + (high - low) * line / 4
        shapes.append(f'<path d="M{left} {y}H{right}" stroke="#ddd"/>')
        shapes.append(f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{loss:.2f}</text>')
    for index, (name, points) in enumerate(curves.items()):
        path = " ".join(
            f"{left + (right - left) * step / last:.0f},"
            f"{bottom + (top - bottom) * (loss - low) / (high - low):.1f}"
            for step, loss in points
        )
        colour = _COLOURS[name]
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes.append(f'<text x="{left + 90 * index}" y="16" fill="{colour}">— {name}</text>')
    return (
        f'<svg viewBox="0 0 700 260" role="img" aria-label="Loss by step">{"".join(shapes)}</svg>'
    )
