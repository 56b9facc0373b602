"""The learning curves of a baseline experiment."""

from pathlib import Path
from statistics import fmean

from loraparse.corpus.files import write_whole
from loraparse.experiments.baseline_report import BaselineReport, System
from loraparse.views.tables import deviation

_MARKERS = "osD^v<>Pp"


def plot_curves(report: BaselineReport, path: Path) -> bool:
    """Draw the first metric against the training size, with a panel for each table, if two sizes have results."""
    metric, sizes = report.grid.metrics[0], sorted(report.grid.sizes, key=lambda size: (size == "all", size))

    def curve(system: System, systems: list[System]) -> dict[int, list[float]]:
        # A mean over fewer treebanks than the other points have would bend the curve.
        most = max(len(report.started(size, systems)) for size in sizes)
        full = (x for x, size in enumerate(sizes) if len(report.started(size, systems)) == most)
        return {x: scores for x in full if (scores := report.mean(sizes[x], system, systems, metric))}

    panels = {
        title: {name: curve(system, systems) for name, system in zip(report.names(systems), systems, strict=True)}
        for title, systems in report.sections.items()
    }
    panels = {title: curves for title, curves in panels.items() if any(len(points) > 1 for points in curves.values())}
    if not panels:
        return False

    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.hashsalt": "loraparse", "svg.fonttype": "none"}):
        figure = Figure(figsize=(4.2 * len(panels), 3.6), layout="constrained")
        row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, curves) in zip(row, panels.items(), strict=True):
            for number, (name, points) in enumerate(curves.items()):
                if points:
                    means, errors = [fmean(p) for p in points.values()], [deviation(p) or 0 for p in points.values()]
                    style = {"color": f"C{number}", "marker": _MARKERS[number % len(_MARKERS)], "markersize": 4}
                    axes.errorbar(list(points), means, errors, label=name, **style)
            axes.set_xticks(range(len(sizes)), [size if size == "all" else f"{size:,}" for size in sizes])
            axes.set(title=title, xlabel="Training sentences")
            axes.grid(alpha=0.3)
            axes.legend(frameon=False, loc="lower right")
        row[0].set_ylabel(metric)
        with write_whole(path) as stream:
            figure.savefig(stream, format="svg", metadata={"Date": None})
    return True
