"""Writing an experiment's tables from whatever is finished."""

import logging

from filelock import FileLock

from loraparse.corpus.files import write_whole
from loraparse.experiments.grids import Experiment
from loraparse.views.tables import write_csv

logger = logging.getLogger(__name__)


def write_report(experiment: Experiment) -> str:
    """Write `results.md`, `results.csv` and any learning curve into the experiment's folder. Returns the Markdown."""
    output = experiment.output
    output.mkdir(parents=True, exist_ok=True)
    with FileLock(output / ".report.lock"):  # so that the last process to finish leaves the fullest tables
        report = experiment.report()
        finished = list(experiment.status().values())
        state = f"{sum(finished)} of {len(finished)} cells are finished."
        if experiment.limit:
            state += f" Only the first {experiment.limit:,} sentences of each test file are scored."
        blocks = ["# Results", state, *report.markdown(), *experiment.draw()]
        write_csv(output / "results.csv", list(report.records()))
        with write_whole(output / "results.md") as stream:
            stream.write("\n\n".join(blocks) + "\n")
    logger.info("The tables are in %s, as results.md and results.csv.", output)
    return "\n\n".join(blocks)
