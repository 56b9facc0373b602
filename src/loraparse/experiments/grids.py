"""What `loraparse experiment` needs of a grid, whichever kind of model it trains."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from loraparse.views.tables import CsvRow

Step = Literal["all", "train", "score", "tables"]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command's options."""

    recipe: str
    output: Path
    data: Path | None
    limit: int | None
    treebanks: list[str] | None
    base_model: str | None
    max_steps: int | None
    only: list[str]
    step: Step
    engine: str
    keep_models: bool


class Report(Protocol):
    def markdown(self) -> Iterable[str]:
        """The blocks of `results.md`."""

    def records(self) -> Iterable[CsvRow]: ...


class Experiment(Protocol):
    @classmethod
    def requested(cls, request: Request) -> "Experiment": ...

    @property
    def output(self) -> Path: ...

    @property
    def limit(self) -> int | None: ...

    def status(self) -> dict[str, bool]:
        """Whether each cell is finished."""

    def carry_out(self, request: Request, device: str) -> None: ...

    def wait(self, only: Sequence[str] = ()) -> None:
        """Wait until other processes have finished the cells that they are running."""

    def report(self) -> Report: ...

    def draw(self) -> list[str]:
        """Write the experiment's plots into its folder, and return the Markdown that shows them."""
