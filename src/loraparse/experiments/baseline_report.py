"""The tables of a baseline experiment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from loraparse.baselines.recipe import BaselineGrid, Tags
from loraparse.experiments.baseline_cells import Cell
from loraparse.experiments.results import Result
from loraparse.scoring.metrics import Count, pool
from loraparse.scoring.significance import Difference, paired_bootstrap, paired_t_test
from loraparse.views.tables import CsvRow, Table, deviation, escape, marked, spread


class System(NamedTuple):
    condition: str
    encoding: str
    tags: Tags


class Place(NamedTuple):
    treebank: str
    size: int | str
    system: System


@dataclass
class BaselineReport:
    grid: BaselineGrid
    cells: Sequence[tuple[Cell, Result | None]]

    @cached_property
    def runs(self) -> dict[Place, list[Result]]:
        """The finished seeds at each place, for every place of the grid."""
        runs: dict[Place, list[Result]] = defaultdict(list)
        for cell, result in self.cells:
            system = System(cell.condition, cell.recipe.encoding, cell.recipe.tags)
            runs[Place(cell.treebank, cell.size, system)] += [result] if result else []
        return dict(runs)

    @cached_property
    def sections(self) -> dict[str, list[System]]:
        """The systems that share a table. The first of each is its control."""
        sections = defaultdict(list)
        for system in dict.fromkeys(place.system for place in self.runs):
            sections[f"tags: {system.tags}" if len(self.grid.tags) > 1 else ""].append(system)
        return dict(sections)

    @cached_property
    def tests(self) -> dict[tuple[Place, str], tuple[Difference, float]]:
        """For each place and metric, the bootstrap and the t-test against the control."""
        controls = {system: systems[0] for systems in self.sections.values() for system in systems[1:]}
        tests: dict[tuple[Place, str], tuple[Difference, float]] = {}
        for place, runs in self.runs.items():
            against = place.system in controls and self.runs.get(place._replace(system=controls[place.system]))
            if runs and against:
                for metric in self.grid.metrics:
                    a, b = _over_seeds(against, metric), _over_seeds(runs, metric)
                    tests[place, metric] = paired_bootstrap(a, b), paired_t_test(a, b)
        return tests

    def scores(self, place: Place, metric: str) -> list[float]:
        return [result.counts[metric].f1 for result in self.runs.get(place, [])]

    def started(self, size: int | str, systems: Sequence[System]) -> list[str]:
        """The treebanks on which any of the systems has a result."""
        here = (place for place, runs in self.runs.items() if runs and place.size == size and place.system in systems)
        return list(dict.fromkeys(place.treebank for place in here))

    def mean(self, size: int | str, system: System, systems: Sequence[System], metric: str) -> list[float]:
        """Each seed's mean over the table's treebanks. It is empty until they all have the same number of runs."""
        columns = [self.scores(Place(name, size, system), metric) for name in self.started(size, systems)]
        return list(map(fmean, zip(*columns, strict=True))) if len(set(map(len, columns))) == 1 else []

    def published(self, place: Place, metric: str) -> float | None:
        figures = self.grid.reference.get(place.system.tags, {}).get(place.treebank, {})
        return figures.get(place.system.encoding) if (metric, place.size) == ("UAS", "all") else None

    @staticmethod
    def names(systems: Sequence[System]) -> list[str]:
        """A column name for each system, made of the fields in which the systems differ."""
        varying = [index for index, values in enumerate(zip(*systems, strict=True)) if len(set(values)) > 1]
        return [" ".join(system[index] for index in varying or [1]) for system in systems]

    def markdown(self) -> Iterator[str]:
        yield (
            "F1 on the test file with gold words: the mean ± the sample deviation over seeds, with the published "
            "figure in brackets where there is one. † marks a difference from the first column at p < 0.05, by a "
            "paired bootstrap over sentences."
        )
        for metric in self.grid.metrics:
            for title, systems in self.sections.items():
                if rows := [row for size in self.grid.sizes for row in self._rows(size, systems, metric)]:
                    yield f"## {', '.join(filter(None, [metric, escape(title)]))}"
                    yield Table(["Treebank", "Sentences", *self.names(systems)], rows, 2).markdown()

    def _rows(self, size: int | str, systems: Sequence[System], metric: str) -> Iterator[list[str]]:
        grid = [[Place(name, size, system) for system in systems] for name in self.started(size, systems)]
        for places in grid:
            yield [places[0].treebank, str(size), *(self._shown(place, metric) for place in places)]
        if len(grid) > 1:
            published = ([self.published(place, metric) for place in column] for column in zip(*grid, strict=True))
            means = (None if None in column else fmean(filter(None, column)) for column in published)
            ours = (self.mean(size, system, systems, metric) for system in systems)
            yield ["Mean", str(size), *(marked(spread(a), None, b) for a, b in zip(ours, means, strict=True))]

    def _shown(self, place: Place, metric: str) -> str:
        test = self.tests.get((place, metric))
        return marked(spread(self.scores(place, metric)), test[0].p if test else None, self.published(place, metric))

    def records(self) -> Iterator[CsvRow]:
        for place, runs in self.runs.items():
            for metric in runs[0].counts if runs else ():
                scores, (difference, t_test) = self.scores(place, metric), self.tests.get((place, metric), (None, None))
                yield {
                    "treebank": place.treebank,
                    "size": place.size,
                    **place.system._asdict(),
                    "metric": metric,
                    "runs": len(runs),
                    "mean": fmean(scores),
                    "deviation": deviation(scores),
                    "published": self.published(place, metric),
                    **(difference._asdict() if difference else dict.fromkeys(Difference._fields)),
                    "t-test p": t_test,
                    **{fact: fmean(result.facts[fact] for result in runs) for fact in runs[0].facts},
                }


def _over_seeds(runs: Sequence[Result], metric: str) -> list[Count]:
    """Each sentence's counts, added up over the runs."""
    sentences = zip(*(result.sentences[metric] for result in runs), strict=True)
    return [pool({metric: count} for count in counts)[metric] for counts in sentences]
