"""The picture for /mood. With only digits and drawn faces, it needs no font and no language."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from statistics import fmean

from PIL import Image, ImageDraw, ImageFont

_WIDTH, _HEIGHT = 1600, 900  # drawn at twice the size, for smooth edges
_LEFT, _RIGHT, _TOP, _BOTTOM = 190, 1560, 90, 740
_MOST_DOTS = 80  # in a day; more would only hide each other
_COLOURS = {-1: "#d9654f", 0: "#9aa3ad", 1: "#2f9e77"}


def draw_moods(by_day: Mapping[date, Sequence[float]]) -> bytes:
    """A small dot for each message, from -1 to 1, and a line through each day's mean."""
    picture = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(44)
    for level in _COLOURS:
        pen.line([(_LEFT, _height(level)), (_RIGHT, _height(level))], "#e3e6ea", 4)
        _face(pen, 100, _height(level), level)
    step, means = (_RIGHT - _LEFT) / len(by_day), []
    for index, (day, scores) in enumerate(by_day.items()):
        middle = _LEFT + step * (index + 0.5)
        pen.text((middle, _BOTTOM + 95), f"{day:%m-%d}", "#39424c", font, "mm")
        shown = scores[:: 1 + len(scores) // _MOST_DOTS]
        for place, score in enumerate(shown):
            across = middle + step * 0.7 * ((place + 0.5) / len(shown) - 0.5)
            pen.circle((across, _height(score)), 10, _colour(score) + "70")
        if scores:
            means.append((middle, fmean(scores)))
    pen.line([(x, _height(mean)) for x, mean in means], "#39424c", 8, "curve")
    for x, mean in means:
        pen.circle((x, _height(mean)), 26, _colour(mean), "white", 6)
    picture.reduce(2).save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def _height(score: float) -> float:
    return _TOP + (1 - score) / 2 * (_BOTTOM - _TOP)


def _colour(score: float) -> str:
    return _COLOURS[(score > 0.2) - (score < -0.2)]


def _face(pen: ImageDraw.ImageDraw, x: float, y: float, level: int) -> None:
    pen.circle((x, y), 52, _COLOURS[level])
    for side in (-18, 18):
        pen.circle((x + side, y - 13), 7, "white")
    mouth = [(x + dx, y + 20 + level * (7 - dx * dx / 40)) for dx in range(-24, 25, 4)]
    pen.line(mouth, "white", 7, "curve")
