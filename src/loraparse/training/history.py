"""A run's history: a line of JSON for each logged report, and a plot."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loraparse.corpus.files import write_whole

_PANELS = {"Loss": "loss", "Dev F1": "dev F1", "Learning rate": "learning rate"}


@dataclass(frozen=True)
class History:
    path: Path

    @classmethod
    def of(cls, output: Path, mix: str) -> "History":
        return cls(output / "logs" / f"{mix}.jsonl")

    def read(self) -> list[dict[str, Any]]:
        """A last line that a kill cut short is left out."""
        lines = self.path.read_text("utf-8").split("\n")[:-1] if self.path.exists() else []
        return [json.loads(line) for line in lines]

    def go_back_to(self, step: int) -> None:
        """Forget what a killed run reported after its last checkpoint."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        kept = [report for report in self.read() if report["step"] <= step]
        with write_whole(self.path) as stream:
            stream.writelines(json.dumps(report) + "\n" for report in kept)

    def add(self, step: int, figures: dict[str, float]) -> None:
        with self.path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps({"step": step, **figures}) + "\n")

    def plot(self) -> None:
        from matplotlib.figure import Figure

        reports = self.read()
        names = dict.fromkeys(name for report in reports for name in report)
        panels = {
            title: shown for title, word in _PANELS.items() if (shown := [name for name in names if word in name])
        }
        figure = Figure(figsize=(4.2 * len(panels), 3.4), layout="constrained")
        for axes, (title, shown) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
            for name in shown:
                points = [(report["step"], report[name]) for report in reports if name in report]
                axes.plot(*zip(*points, strict=True), marker=".", label=name.removeprefix("dev F1 "))
            axes.set(title=title, xlabel="Step")
            axes.grid(alpha=0.3)
            axes.legend(frameon=False, fontsize="small")
        with write_whole(self.path.with_suffix(".svg")) as stream:
            figure.savefig(stream, format="svg")
