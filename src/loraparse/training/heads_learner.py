"""Training an adapter and output layers in the `heads` format."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from loraparse.analysis.spec import Calibration, TaskName, TaskSpec
from loraparse.analysis.tables import TABLES, Tables
from loraparse.engines.protocol import HeadsEngine
from loraparse.engines.transformers_heads import TransformersHeadsEngine
from loraparse.formats.heads.base import HeadsTask
from loraparse.formats.heads.subwords import Subwords
from loraparse.formats.registry import make_task
from loraparse.networks.heads import Heads, to_tensors
from loraparse.networks.loading import adaptable_layers, count_layers, keep_layers, load_body
from loraparse.networks.lora import save_adapter
from loraparse.networks.shapes import Outline
from loraparse.training.calibration import calibrate
from loraparse.training.learners import ADAPTER, Run, Scored, adapt, evaluating

_OUTPUT_SPEED = 1.5  # factors for the learning rate of the output layers, and of their embedding tables
_TABLE_SPEED = 8
_LAST_LAYERS = ("tags", "relations", "reach_up", "reach_down", "logits")  # their rows are labels, which Muon would mix


class _Trainable(nn.Module):
    """The adapted base model and its output layers. A checkpoint of it holds only what is trained."""

    _keys_to_ignore_on_save = None  # the trainer asks for this after loading a checkpoint

    def __init__(self, adapted: Any, heads: Heads) -> None:
        super().__init__()
        self.adapted, self.heads = adapted, heads

    def forward(self, batches: Mapping[str, Mapping[str, Tensor]]) -> Scored:
        # DDP waits for a gradient for every weight, so add a zero term for those of tasks that the batch lacks.
        unused = (weight.flatten()[:1].sum() * 0 for weight in self.parameters() if weight.requires_grad)
        loss = sum(unused) if torch.distributed.is_initialized() or len(batches) < len(self.heads) else 0
        tasks = list(dict.fromkeys(head.partition("-")[0] for head in self.heads))
        tallies = torch.zeros(len(tasks), 4, device=next(self.heads.parameters()).device)
        for head, batch in batches.items():
            total, right, counted = self.heads.task(head).loss(self.adapted.get_base_model(), batch)
            loss = loss + total
            tallies[tasks.index(head.partition("-")[0])] += torch.stack(
                [total.detach(), (batch["last"] > 0).sum(), right, counted]
            )
        return Scored(cast(Tensor, loss), tallies)

    def state_dict(self, *arguments: Any, **options: Any) -> Any:
        return {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}


class HeadsLearner:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._tables, self._subwords = Tables.read(run.workspace.path), Subwords(run.base)
        self._tasks = self.tasks
        layers = Outline.read(run.first_weights).layers if run.first_weights else run.settings.layers
        base = load_body(run.base, run.dtype, layers, **run.placing)
        counts = {head: own for task in self._tasks.values() for head, own in task.heads().items()}
        self._owners = {head: task for task in self._tasks.values() for head in task.heads()}
        adapted = adapt(base, run, adaptable_layers(base, by_full_name=True))
        if run.settings.reshape and run.settings.layers:
            keep_layers(base, run.settings.layers)
        heads = Heads(Outline(count_layers(base), counts), base)
        if run.first_weights:
            heads.inherit(run.first_weights)
        self.model = _Trainable(adapted, heads)

    @property
    def tasks(self) -> dict[TaskName, HeadsTask[Any, Any]]:
        """New task objects on each access, since a task caches weights that training goes on changing."""
        return {name: self._make_task(name, entry.spec) for name, entry in self._run.planned.tasks.items()}

    def _make_task(self, name: TaskName, spec: TaskSpec) -> HeadsTask[Any, Any]:
        return cast(HeadsTask[Any, Any], make_task(name, spec, self._subwords, self._tables))

    def collate(self, examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        own = {head: [row for row in examples if row["task"] == head] for head in self._owners}
        batches = {head: to_tensors(self._owners[head].collate(rows)) for head, rows in own.items() if rows}
        ids = (batch["ids"] for batch in batches.values())
        return {
            "batches": batches,
            "count": sum(int((batch["last"] > 0).sum()) for batch in batches.values()),
            "input_ids": max(ids, key=lambda each: each.shape[1], default=torch.zeros(0, 0)),
        }

    def score(self, model: Any, batch: Mapping[str, Any]) -> Scored:
        return Scored(*model(batch["batches"]))

    def parameter_groups(self) -> list[dict[str, Any]]:
        modules = dict(self.model.heads.named_modules())
        tables = [module.weight for module in modules.values() if isinstance(module, nn.Embedding)]
        linear = {name: module for name, module in modules.items() if isinstance(module, nn.Linear)}
        matrices = [module.weight for name, module in linear.items() if not name.endswith(_LAST_LAYERS)]
        placed = set(map(id, tables + matrices))
        return [
            {"params": [w for w in self.model.adapted.parameters() if w.requires_grad], "matrices": True},
            {"params": matrices, "matrices": True, "speed": _OUTPUT_SPEED},
            {"params": [w for w in self.model.heads.parameters() if id(w) not in placed], "speed": _OUTPUT_SPEED},
            {"params": tables, "speed": _TABLE_SPEED},
        ]

    def save(self, folder: Path, dev: Sequence[Mapping[str, Any]]) -> dict[TaskName, TaskSpec]:
        dtype = getattr(torch, self._run.settings.save_dtype)
        save_adapter(self.model.adapted, ADAPTER, folder, self._run.planned.base_model.name, dtype)
        self.model.heads.save(folder, dtype)
        (folder / TABLES).write_bytes(self._tables.packed)
        return {name: self._calibrated(name, dev) for name in self._tasks}

    def _calibrated(self, name: TaskName, dev: Sequence[Mapping[str, Any]]) -> TaskSpec:
        spec = self._tasks[name].spec
        task = self._make_task(name, spec.model_copy(update={"calibration": Calibration()}))
        pairs = [task.restore(row) for row in dev if row["task"] == name == "UD"]
        # Raw text is parsed by the default treebanks, so their examples are preferred if there are enough.
        usual = [(item, arcs) for item, arcs in pairs if item.treebank in spec.defaults.values()]
        with self.as_engine() as engine:
            found = calibrate(task, engine, usual) or calibrate(task, engine, pairs)
        return spec.model_copy(update={"calibration": found}) if found else spec

    @contextmanager
    def as_engine(self) -> Iterator[HeadsEngine]:
        with evaluating(self.model, self._run.dtype):
            yield TransformersHeadsEngine.around(self.model.adapted.get_base_model(), self.model.heads)
