"""The trainer's callback: it shows progress, records figures and dev scores, and marks complete checkpoints."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import PartialState
from tqdm.auto import tqdm
from transformers import TrainerCallback

from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.files import write_whole
from loraparse.models.running import ModelStage
from loraparse.training.learners import Learner, Run
from loraparse.training.stage_scores import score_stages

logger = logging.getLogger(__name__)


def score_dev(run: Run, learner: Learner, portion: str = "dev") -> dict[str, float]:
    """The metrics of the run's tasks on its sample of the dev data, or of the treebanks that have none."""
    files = sorted(run.workspace.examples.glob(f"{portion}-*.conllu"))
    if not (gold := [sentence for path in files for sentence in read_conllu(path).sentences]):
        return {}
    with torch.compiler.set_stance("force_eager"), learner.as_engine() as engine:
        scores = score_stages({name: ModelStage(task, engine, None) for name, task in learner.tasks.items()}, gold)
    return {metric: round(figure, 2) for metric, figure in scores.items()}


@contextmanager
def before_and_after(run: Run, learner: Learner) -> Iterator[None]:
    """Report what the training inside the block changes. The first figures are saved, for a run that is resumed."""
    has_dev = any(run.workspace.examples.glob("dev-*.conllu"))
    portion, saved = "dev" if has_dev else "train", run.workspace.path / "before.json"
    if not run.workspace.last_checkpoint():
        with write_whole(saved) as stream:
            json.dump(score_dev(run, learner, portion), stream)
    yield
    if saved.exists() and (before := json.loads(saved.read_bytes())):
        after = score_dev(run, learner, portion)
        changes = ", ".join(f"{name} {before[name]:.1f} -> {after[name]:.1f}" for name in before if name in after)
        where = "dev data" if has_dev else "its own training sentences, for lack of a dev file"
        logger.info("%s before and after, on %s: %s", run.mix, where, changes)


class Watcher(TrainerCallback):
    def __init__(self, run: Run) -> None:
        self._run = run

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hidden = not (state.is_world_process_zero and sys.stderr.isatty())
        self._bar = tqdm(desc=self._run.mix, total=state.max_steps, initial=state.global_step, disable=hidden)
        state.compute_steps(args, state.max_steps)  # or a resumed run would keep its checkpoint's intervals
        if state.is_world_process_zero:
            self._run.history.go_back_to(state.global_step)
            earlier = max((report.get("CPU seconds", 0) for report in self._run.history.read()), default=0)
            self._clock_start = time.process_time() - earlier

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()
        if state.global_step == state.max_steps and args.eval_strategy != "no":
            control.should_evaluate = True

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        for prefix, part in (("", "train"), ("eval_", "dev")):
            if state.is_world_process_zero and f"{prefix}loss" in logs:
                self._report(state, part, {name.removeprefix(prefix): figure for name, figure in logs.items()})

    def _report(self, state: Any, part: str, logs: dict[str, float]) -> None:
        place = f"{self._run.mix} step {state.global_step}/{state.max_steps}"
        scores = "".join(f", {name[3:]} {figure:.2f}" for name, figure in logs.items() if name.startswith("F1_"))
        logger.info("%s: %s loss %.4f, label accuracy %.2f%s", place, part, logs["loss"], logs["accuracy"], scores)
        kept = {f"{part} {name}": f for name, f in logs.items() if name.startswith(("loss", "accuracy", "F1_"))}
        kept |= {name: logs[name] for name in ("learning_rate",) if name in logs}
        kept["CPU seconds"] = round(time.process_time() - self._clock_start, 1)
        self._run.history.add(state.global_step, {name.replace("_", " "): figure for name, figure in kept.items()})

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        if state.is_world_process_zero:
            self._run.workspace.mark_complete(state.global_step)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
        if state.is_world_process_zero and self._run.history.read():
            self._run.history.plot()
