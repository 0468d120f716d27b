# SPDX-License-Identifier: Apache-2.0
"""An SVG chart with a bar for each row, on a scale where every target is 1."""

import math
from collections.abc import Sequence
from html import escape
from typing import Optional

from report import number, target_text
from results import Outcome

WIDTH, TOP, LINE = 900, 56, 22
CENTRE, DOUBLING, MOST_DOUBLINGS = 480, 50, 4
MET, MISSED = "#2166ac", "#d6604d"


def as_svg(rows: Sequence[Outcome]) -> str:
    bottom = TOP + LINE * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}"'
        ' font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(CENTRE - 10, 20, "← short of the target", "end"),
        _text(CENTRE + 10, 20, "better than the target →"),
    ]
    for step in range(-MOST_DOUBLINGS, MOST_DOUBLINGS + 1):
        x = CENTRE + step * DOUBLING
        parts.append(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="{"#ddd" if step else "#222"}"/>')
        parts.append(_text(x, TOP - 12, f"{2 ** abs(step)} ×" if step else "target", "middle"))
    for index, row in enumerate(rows):
        parts += _line(row, TOP + LINE * index)
    return "\n".join([*parts, "</svg>\n"])


def _line(row: Outcome, top: int) -> list[str]:
    reach = DOUBLING * MOST_DOUBLINGS + 14
    title = _text(CENTRE - reach, top + 14, row.title, "end")
    value: Optional[float] = row.ratio if row.target_is_ratio else row.softdpu.median
    if value is None:
        return [title, _text(CENTRE + reach, top + 14, "not measured")]
    doublings = math.log2(max(value, 1e-9) / row.target) * (1 if row.higher_is_better else -1)
    length = DOUBLING * max(-MOST_DOUBLINGS, min(MOST_DOUBLINGS, doublings))
    bar = (
        f'<rect x="{CENTRE + min(length, 0):.1f}" y="{top + 3}" width="{max(abs(length), 1):.1f}"'
        f' height="14" fill="{MET if row.met else MISSED}"/>'
    )
    unit = "×" if row.target_is_ratio else row.softdpu.unit
    label = f"{number(value)} {unit} (target {target_text(row)})"
    return [title, bar, _text(CENTRE + reach, top + 14, label)]


def _text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
