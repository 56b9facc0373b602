"""Exporting the torch network of the `heads` format to ONNX, with its adapter merged and, by default, in int8.

ONNX Runtime's `quantize_dynamic` is not used: it takes one scale for a whole batch, so that a sentence's analysis would
depend on its neighbours.
"""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.export import Dim
from torch.onnx.ops import symbolic

from loraparse.engines.protocol import NotExportableError
from loraparse.networks.heads import Heads, TaskHeads
from loraparse.networks.int8 import Int8Linear, largest_inputs, outlier_columns
from loraparse.networks.loading import keep_layers, load_body
from loraparse.networks.shapes import Outline
from loraparse.networks.switching import Switch

_OPSET = 20
_LARGEST_BASE = 3e9  # bytes. A graph must stay under 2 GB, and a larger model is too slow for a CPU on any engine.
_SMALLEST_QUANTIZED = 1 << 16  # weights in a layer

logger = logging.getLogger(__name__)


class _OnnxLinear(Int8Linear):
    """The integer kernel as ONNX Runtime's operators. It can be exported, but not run by torch."""

    def _keep(self, rounded: Tensor) -> None:
        self.weight = nn.Buffer(rounded.T.contiguous())
        self.one, self.middle = nn.Buffer(torch.tensor(1.0)), nn.Buffer(torch.tensor(128, dtype=torch.uint8))

    def _multiply(self, rows: Tensor, scales: Tensor) -> Tensor:
        operands = [rows, scales, self.middle.expand(scales.shape)]
        rounded = symbolic("QuantizeLinear", operands, {"axis": 0}, dtype=torch.uint8, shape=rows.shape)
        operands, shape = [rounded, self.weight, self.one, self.scales, self.middle], (rows.shape[0], len(self.scales))
        return symbolic("com.microsoft::MatMulIntegerToFloat", operands, dtype=torch.float32, shape=shape, version=1)


class _Graph(nn.Module):
    """One set of output layers on its base. Its input is embeddings, which the engine reads from the base's file."""

    def __init__(self, base: Any, heads: TaskHeads, scale: float) -> None:
        super().__init__()
        self.base, self.heads, self.scale = base, heads, scale

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.heads(self.base, inputs | {"embeddings": inputs["embeddings"] * self.scale})
        return outputs


@torch.no_grad()
def export(base: Path, adapters: Mapping[str, Path], folder: Path, *, quantized: bool) -> tuple[str, str]:
    """Write a graph for each set of output layers. Returns the file and the name of the base's embedding table."""
    if sum(path.stat().st_size for path in base.glob("*.safetensors")) > _LARGEST_BASE:
        raise NotExportableError("its base model is too large.")
    for adapter, path in adapters.items():
        for head in (outline := Outline.read(path)).counts:
            logger.info("Exporting %s.", head)
            body = load_body(base, torch.float32, outline.layers)
            Switch(body, {adapter: path}, torch.device("cpu"), merge=True)
            table = body.get_input_embeddings()
            place = _find_table(base, table.weight)
            scale = float(table(torch.arange(16)).norm() / table.weight[:16].norm())  # Gemma's is not 1
            graph = _Graph(body, Heads.load(path, body).task(head), scale).eval()
            keep_layers(body, graph.heads.reader.layers)
            _write(graph, folder / f"{adapter}.{head}.onnx", quantized)
    return place


def _find_table(base: Path, table: Tensor) -> tuple[str, str]:
    for path in sorted(base.glob("*.safetensors")):
        with safe_open(path, framework="pt") as file:
            for name in file.keys():  # noqa: SIM118
                stored = file.get_slice(name)
                if tuple(stored.get_shape()) == table.shape and torch.equal(stored[:16].float(), table[:16]):
                    return path.name, name
    raise NotExportableError("its embedding table is not stored as it is used.")


def _sample(graph: _Graph) -> dict[str, Tensor]:
    """An example batch whose dimensions all differ in size, so that the exporter cannot confuse two of them."""
    places = torch.arange(1, 6).repeat(3, 1)
    return {
        "embeddings": graph.base.get_input_embeddings().weight[: 3 * 7].reshape(3, 7, -1).clone(),
        "lengths": torch.full((3,), 7),
        "first": places,
        "last": places.clone(),
        "spellings": torch.ones(3, 5, graph.heads.reader.shape.spelling_features, dtype=torch.int64),
        "treebanks": torch.zeros(3, dtype=torch.int64),
    }


def _write(graph: _Graph, path: Path, quantized: bool) -> None:
    inputs = _sample(graph)
    outputs = list(graph(inputs))
    if quantized:
        outliers = outlier_columns(graph.base) | largest_inputs(graph.heads, lambda: graph(inputs))
        for owner in list(graph.modules()):
            for name, layer in owner.named_children():
                if layer in outliers and layer.weight.numel() >= _SMALLEST_QUANTIZED:
                    setattr(owner, name, _OnnxLinear(layer.weight, layer.bias, outliers[layer]))
    graph.base.set_input_embeddings(None)
    shapes = {name: dict.fromkeys(range(min(2, value.ndim)), Dim.DYNAMIC) for name, value in inputs.items()}
    try:
        with _quiet():
            program = torch.onnx.export(
                graph, (), kwargs={"inputs": inputs}, dynamic_shapes={"inputs": shapes}, input_names=list(inputs),
                output_names=outputs, opset_version=_OPSET, verbose=False,
            )  # fmt: skip
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise NotExportableError(f"torch cannot export its base model ({cause}).") from None
    assert program is not None
    program.save(path, external_data=True)  # weights in a file of their own are mapped, and so load sooner


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporter's logs and warnings, which a user can do nothing about."""
    loggers = {each: each.level for each in map(logging.getLogger, ("torch.onnx", "onnxscript", "onnx_ir"))}
    try:
        with warnings.catch_warnings(action="ignore"):
            for each in loggers:
                each.setLevel(logging.ERROR)
            yield
    finally:
        for each, level in loggers.items():
            each.setLevel(level)
