"""The tables of an experiment on task mixes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from loraparse.experiments.mix_cells import Cell, mix_metrics
from loraparse.experiments.results import Result
from loraparse.scoring.metrics import METRICS, pool
from loraparse.scoring.significance import welch_test
from loraparse.training.recipe import MixGrid
from loraparse.views.tables import CsvRow, Table, deviation, escape, marked, spread

POOLED = "All treebanks"


@dataclass
class MixReport:
    grid: MixGrid
    treebanks: Sequence[str]
    cells: Mapping[Cell, Mapping[str, Result]]

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The treebanks of each pooled row, without those that the experiment does not test on."""
        groups = {POOLED: list(self.treebanks)} if len(self.treebanks) > 1 else {}
        for group, members in self.grid.groups.items():
            excluded = {member[1:] for member in members if member.startswith("-")}
            groups[group] = [name for name in self.treebanks if name in members or (excluded and name not in excluded)]
        return {group: names for group, names in groups.items() if names}

    @cached_property
    def rows(self) -> dict[str, list[str]]:
        return self.groups | {name: [name] for name in self.treebanks}

    @cached_property
    def mixes(self) -> list[str]:
        return list(dict.fromkeys(self.grid.mixes))

    def scores(self, mix: str, row: str, metric: str) -> list[float]:
        """The figure of each seed that is scored on all the row's treebanks."""
        names = self.rows[row]
        runs = (results for cell, results in self.cells.items() if cell.mix == mix and results.keys() >= set(names))
        pooled = (pool(results[name].counts for name in names) for results in runs)
        return [counts[metric].f1 for counts in pooled if metric in counts]

    def control(self, metric: str) -> str:
        """The mix with the fewest tasks that has the metric; of several, the first."""
        return min((mix for mix in self.mixes if metric in mix_metrics(mix)), key=lambda mix: mix.count("+"))

    def p(self, mix: str, row: str, metric: str) -> float | None:
        a, b = self.scores(self.control(metric), row, metric), self.scores(mix, row, metric)
        return welch_test(a, b) if mix != self.control(metric) and min(len(a), len(b)) > 1 else None

    def published(self, mix: str, row: str, metric: str) -> float | None:
        return self.grid.reference.get(mix, {}).get(row, {}).get(metric)

    def markdown(self) -> Iterator[str]:
        yield (
            "F1 on the test files, each stage on gold input: the mean ± the sample deviation over seeds, with the "
            "published figure in brackets where there is one. † marks a difference at p < 0.05 from the mix with the "
            "fewest tasks that has the metric, by Welch's t-test over seeds, which needs two of them."
        )
        for row in self.groups or self.rows:
            yield from self._table(row, "Tasks", {mix: (mix, row) for mix in self.mixes})
        for mix in self.mixes if len(self.treebanks) > 1 else ():
            yield from self._table(f"{mix}, by treebank", "Treebank", {name: (mix, name) for name in self.treebanks})

    def _table(self, title: str, corner: str, lines: Mapping[str, tuple[str, str]]) -> Iterator[str]:
        shown = {
            name: {m: marked(spread(s), self.p(*at, m), self.published(*at, m)) for m, s in self._measured(*at).items()}
            for name, at in lines.items()
        }
        if metrics := [metric for metric in METRICS if any(metric in cells for cells in shown.values())]:
            rows = [[name, *(cells.get(metric, "") for metric in metrics)] for name, cells in shown.items() if cells]
            yield f"## {escape(title)}"
            yield Table([corner, *metrics], rows).markdown()

    def _measured(self, mix: str, row: str) -> dict[str, list[float]]:
        return {metric: scores for metric in mix_metrics(mix) if (scores := self.scores(mix, row, metric))}

    def records(self) -> Iterator[CsvRow]:
        for mix, row in ((mix, row) for mix in self.mixes for row in self.rows):
            for metric, scores in self._measured(mix, row).items():
                control = self.scores(self.control(metric), row, metric) if mix != self.control(metric) else []
                yield {
                    "tasks": mix,
                    "treebank": row,
                    "metric": metric,
                    "runs": len(scores),
                    "mean": fmean(scores),
                    "deviation": deviation(scores),
                    "published": self.published(mix, row, metric),
                    "control": self.control(metric),
                    "delta": fmean(scores) - fmean(control) if control else None,
                    "p": self.p(mix, row, metric),
                }
