"""Training a baseline from its recipe into a folder."""

import logging
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import torch
from safetensors.torch import save

from loraparse.analysis.relations import ROOT
from loraparse.baselines.data import GoldTree, read_corpus
from loraparse.baselines.encodings import ENCODINGS
from loraparse.baselines.fitting import fit_labeler
from loraparse.baselines.folder import (
    MANIFEST,
    RELATION,
    TAG,
    BaselineManifest,
    Inventory,
    Role,
    describe,
    weights_file,
)
from loraparse.baselines.networks.bilstm import count_vocabulary
from loraparse.baselines.networks.body import Input
from loraparse.baselines.networks.labeler import Labeler
from loraparse.baselines.parser import Parser, tag
from loraparse.baselines.recipe import BaselineGrid, BaselineRecipe
from loraparse.corpus.document import Sentence
from loraparse.errors import LoraparseError
from loraparse.models.card import write_card
from loraparse.models.hub import pin
from loraparse.models.manifest import BaseModelRef
from loraparse.networks.devices import pick_device
from loraparse.networks.fitting import learnt
from loraparse.scoring.metrics import TREE_METRICS, score

Targets = Mapping[str, Sequence[Sequence[str]]]
"""Each sentence's gold labels, by classifier."""

logger = logging.getLogger(__name__)


def train(
    recipe: BaselineRecipe, output: Path, *, data: Path | None = None, device: str = "auto", overwrite: bool = False
) -> BaselineManifest:
    """Train the recipe's parser and save it in `output`. With predicted tags, a tagger is trained first."""
    _check_output(output, overwrite)
    place = pick_device(device)
    corpus = read_corpus(recipe, data)
    recipe = recipe.model_copy(update={"experiment": BaselineGrid()})
    if recipe.network == "encoder":
        base = pin(BaseModelRef(name=recipe.encoder.name, revision=recipe.encoder.revision))
        recipe = recipe.changed({"encoder": base.model_dump()})
    output.mkdir(parents=True, exist_ok=True)
    if not os.access(output, os.W_OK):
        raise LoraparseError(f"{output} cannot be written to. Choose another --output.")
    words = sum(len(example.forms) for example in corpus.train)
    logger.info("Training on %d sentences (%d words), with %d for dev.", len(corpus.train), words, len(corpus.dev))

    networks: dict[Role, Labeler] = {}
    inputs, dev = _inputs(corpus.train), _inputs([GoldTree.of(sentence) for sentence in corpus.dev])
    if recipe.tags == "predicted":
        targets = {TAG: [example.tags for example in corpus.train]}
        tagger = networks["tagger"] = _build(recipe, "tagger", inputs, targets, place)
        _fit(tagger, recipe, inputs, targets, dev, lambda usable: _score_tagger(tagger, [dev[i] for i in usable]))
        inputs, dev = _retag(tagger, inputs), _retag(tagger, dev)

    targets = _targets(recipe, corpus.train, inputs)
    network = networks["parser"] = _build(recipe, "parser", inputs, targets, place)
    languages = sorted(corpus.languages)

    def check(usable: list[int]) -> dict[str, float]:
        return _score(Parser(recipe, languages, network), [dev[i] for i in usable], [corpus.dev[i] for i in usable])

    figures = _fit(network, recipe, inputs, targets, dev, check)
    tables = {role: network.tables for role, network in networks.items()}
    manifest = BaselineManifest(recipe=recipe, languages=languages, data=corpus.sources, networks=tables, dev=figures)
    _save(manifest, networks, output, overwrite)
    write_card(output, describe(output))
    return manifest


def _check_output(output: Path, overwrite: bool) -> None:
    if (output / MANIFEST).is_file():
        if not overwrite:
            raise LoraparseError(f"{output} already holds a baseline. Choose another --output, or add --overwrite.")
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise LoraparseError(f"{output} is neither an empty folder nor a baseline. Choose another --output.")


def _inputs(examples: Sequence[GoldTree]) -> list[Input]:
    return [Input(example.forms, example.tags) for example in examples]


def _targets(
    recipe: BaselineRecipe, examples: Sequence[GoldTree], inputs: Sequence[Input]
) -> dict[str, list[list[str]]]:
    encoding = ENCODINGS[recipe.encoding]
    trees = [encoding.encode(example.heads, given.tags) for example, given in zip(examples, inputs, strict=True)]
    targets = {part: [[label[i] for label in tree] for tree in trees] for i, part in enumerate(encoding.parts)}
    targets[RELATION] = [example.relations for example in examples]
    if recipe.tags == "none":  # predict UPOS jointly: the CoNLL-U output needs it, and so does the pos encoding
        targets[TAG] = [example.tags for example in examples]
    return targets


def _build(
    recipe: BaselineRecipe, role: Role, inputs: Sequence[Input], targets: Targets, device: torch.device
) -> Labeler:
    labels = {part: {label for row in rows for label in row} for part, rows in targets.items()}
    if RELATION in labels:
        labels[RELATION] |= {ROOT, "dep"}
    spelt = recipe.network == "bilstm" and (role == "tagger" or not recipe.delexicalized)
    words, characters = count_vocabulary(form for sentence in inputs for form in sentence.forms if spelt)
    tables = Inventory(labels={part: sorted(labels[part]) for part in labels}, words=words, characters=characters)
    torch.manual_seed(recipe.training.seed)
    return Labeler(recipe, role, tables, device, recipe.training.dtype)


def _usable(network: Labeler, inputs: Sequence[Input]) -> list[int]:
    body = network.body
    return [i for i, sentence in enumerate(inputs) if sum(body.costs(sentence.forms)) <= body.limits.sentence_tokens]


def _fit(
    network: Labeler,
    recipe: BaselineRecipe,
    inputs: Sequence[Input],
    targets: Targets,
    dev: Sequence[Input],
    check: Callable[[list[int]], dict[str, float]],
) -> dict[str, float]:
    """Train on the sentences within the network's length limit. `check` gets the indexes of dev sentences within it."""
    usable, usable_dev = _usable(network, inputs), _usable(network, dev)
    if not usable:
        raise LoraparseError(f"Every sentence is over the limit of {network.body.limits.sentence_tokens} tokens.")
    if left_out := len(inputs) - len(usable) + len(dev) - len(usable_dev):
        logger.warning("%d sentences are too long for the network, and are left out.", left_out)
    targets = {part: [rows[i] for i in usable] for part, rows in targets.items()}
    scorer = (lambda: check(usable_dev)) if usable_dev else None
    return fit_labeler(network, [inputs[i] for i in usable], targets, recipe.training, scorer)


def _retag(tagger: Labeler, inputs: Sequence[Input]) -> list[Input]:
    usable = _usable(tagger, inputs)
    tagged = dict(zip(usable, tag(tagger, [inputs[i] for i in usable]), strict=True))
    return [tagged.get(i, sentence) for i, sentence in enumerate(inputs)]


def _score_tagger(tagger: Labeler, gold: Sequence[Input]) -> dict[str, float]:
    sentences = zip(gold, tag(tagger, gold), strict=True)
    right = [a == b for one, other in sentences for a, b in zip(one.tags, other.tags, strict=True)]
    return {"UPOS": 100 * sum(right) / len(right)}


def _score(parser: Parser, inputs: Sequence[Input], gold: Sequence[Sentence]) -> dict[str, float]:
    """The parser's dev scores. LAS comes first, since early stopping goes by the first score."""
    system = deepcopy(gold)
    for arcs, sentence in zip(parser.parse(inputs), system, strict=True):
        for arc, word in zip(arcs, sentence.words, strict=True):
            word.upos, word.head, word.deprel = arc.upos, arc.head, arc.relation
    figures = score(gold, system)
    return {metric: figures[metric] for metric in reversed(TREE_METRICS)} | parser.take_notes()


def _save(manifest: BaselineManifest, networks: Mapping[Role, Labeler], output: Path, overwrite: bool) -> None:
    """Write the weights, then the manifest, so that a folder with a manifest is always complete."""
    _check_output(output, overwrite)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output) as scratch:
        for role, network in networks.items():
            weights_file(Path(scratch), role).write_bytes(save(learnt(network)))
        Path(scratch, MANIFEST).write_text(manifest.model_dump_json() + "\n", encoding="utf-8")
        for stale in (output / MANIFEST, weights_file(output, "tagger")):
            stale.unlink(missing_ok=True)
        for name in (*(weights_file(output, role).name for role in networks), MANIFEST):
            Path(scratch, name).replace(output / name)
