"""The error analysis as one self-contained page."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from loraparse.scoring import errors
from loraparse.scoring.metrics import Comparison, Count
from loraparse.scoring.significance import Difference
from loraparse.views.arcs import diagram
from loraparse.views.escaping import printable, templates

_BREAKDOWNS = {
    "Labelled F1 by relation": errors.by_relation,
    "Gold arcs found with their relation, by arc length in words": errors.by_arc_length,
    "Gold arcs found with their relation, by sentence length in words": errors.by_sentence_length,
}
_MOST_BARS = 40
_LISTED = 10


def _plot(groups: Sequence[str], series: Mapping[str, Mapping[str, Count]]) -> str:
    """A bar chart as SVG, in base 64."""
    figure = Figure(figsize=(max(5, 0.3 * len(groups)), 3), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(series)
    for index, (name, counts) in enumerate(series.items()):
        heights = [counts[group].f1 if group in counts else 0 for group in groups]
        axes.bar(
            np.arange(len(groups)) + width * (index + 0.5) - 0.4, heights, width, label=f" {printable(name)[-40:]}"
        )
    slant: dict[str, Any] = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if len(groups) > 10 else {}
    axes.set_xticks(range(len(groups)), [printable(group)[:20] for group in groups], parse_math=False, **slant)
    axes.set(ylim=(0, 100), ylabel="%", axisbelow=True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    if len(series) > 1:
        for label in figure.legend(loc="outside upper center", ncols=2, frameon=False).get_texts():
            label.set_parse_math(False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return base64.b64encode(image.getvalue()).decode()


def report(
    title: str,
    figures: Mapping[str, Mapping[str, float]],
    systems: Mapping[str, Sequence[Comparison]],
    differences: Mapping[str, Difference],
) -> str:
    """The HTML page for one or two systems. The confusions and the worst sentences are those of the first system."""
    charts = []
    for heading, breakdown in _BREAKDOWNS.items():
        series = {name: breakdown(comparisons) for name, comparisons in systems.items()}
        sizes = {group: count.gold for counts in series.values() for group, count in counts.items()}
        charts.append((heading, _plot(list(sizes)[:_MOST_BARS], series), sizes, series))
    first = next(iter(systems.values()))
    worst = [
        (len(f.missed), f.gold.get("sent_id"), diagram(f.gold, f.missed), [diagram(*each) for each in f.system])
        for f in errors.worst_sentences(first, _LISTED)
    ]
    return (
        templates()
        .get_template("report.html")
        .render(
            title=title,
            figures=figures,
            metrics=list(dict.fromkeys(metric for row in figures.values() for metric in row)),
            names=list(systems),
            differences=differences,
            charts=charts,
            confusions={name: pairs.most_common(_LISTED) for name, pairs in errors.confusions(first).items()},
            worst=worst,
        )
    )
