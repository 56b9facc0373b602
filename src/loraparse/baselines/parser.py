"""A trained baseline, as the pipeline's UD stage."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.relations import ROOT
from loraparse.baselines.encodings import ENCODINGS, repair
from loraparse.baselines.folder import RELATION, TAG, read_manifest, weights_file
from loraparse.baselines.networks.body import Input
from loraparse.baselines.networks.labeler import Labeler, Probabilities
from loraparse.baselines.recipe import BaselineRecipe
from loraparse.corpus.annotation import UPOS
from loraparse.corpus.text import Piece
from loraparse.errors import LoraparseError
from loraparse.networks.devices import pick_device
from loraparse.stages.base import Stage

_SENTENCES_AT_ONCE = 1024  # bounds the probabilities held in memory

logger = logging.getLogger(__name__)


@dataclass
class Repairs:
    """How often the predicted labels were not a tree."""

    sentences: int = 0
    words: int = 0
    repaired_sentences: int = 0
    repaired_words: int = 0
    """Those whose head the repair chose."""

    def percentages(self) -> dict[str, float]:
        return {
            "repaired sentences": 100 * self.repaired_sentences / max(1, self.sentences),
            "repaired words": 100 * self.repaired_words / max(1, self.words),
        }


class Parser(Stage[Words, list[Arc]]):
    _loader: Callable[[], "Parser"]

    def __init__(
        self, recipe: BaselineRecipe, languages: Sequence[str], network: Labeler, tagger: Labeler | None = None
    ) -> None:
        self.recipe, self.network, self.tagger = recipe, network, tagger
        self.encoding = ENCODINGS[recipe.encoding]
        self.languages = languages
        self.limits = network.body.limits
        self.repairs = Repairs()

    @classmethod
    def load(cls, folder: Path, *, device: str = "auto", dtype: str = "auto") -> "Parser":
        manifest, place = read_manifest(folder), pick_device(device)
        networks = {}
        for role, tables in manifest.networks.items():
            networks[role] = Labeler(manifest.recipe, role, tables, place, dtype)
            networks[role].load(weights_file(folder, role))
        if manifest.recipe.tags == "gold":
            logger.info("%s reads the input's UPOS tags and gives them back unchanged.", folder)
        parser = cls(manifest.recipe, manifest.languages, networks["parser"], networks.get("tagger"))
        parser._loader = partial(cls.load, folder.resolve(), device=device, dtype=dtype)
        return parser

    def __reduce__(self) -> tuple[Any, ...]:
        """A parser is pickled as the call that loads it."""
        return self._loader, ()

    def __call__(self, items: Iterable[Words]) -> Iterator[list[Arc]]:
        items = iter(items)
        while batch := list(islice(items, _SENTENCES_AT_ONCE)):
            inputs = [Input(item.forms, self._given_tags(item)) for item in batch]
            yield from self.parse(tag(self.tagger, inputs) if self.tagger else inputs)

    def take_notes(self) -> dict[str, float]:
        """The percentages of sentences and words that were repaired since the last call."""
        notes, self.repairs = self.repairs.percentages(), Repairs()
        return notes

    def piece_costs(self, pieces: Sequence[Piece]) -> list[int]:
        return self.word_costs([piece.shown for piece in pieces])

    def word_costs(self, forms: Sequence[str]) -> list[int]:
        return self.network.body.costs(forms)

    def parse(self, inputs: Sequence[Input]) -> list[list[Arc]]:
        """The trees of sentences that have the tags which the network reads, if it reads any."""
        return [self._read(*pair) for pair in zip(inputs, self.network.predict(inputs), strict=True)]

    def _given_tags(self, item: Words) -> list[str]:
        if self.recipe.tags != "gold":
            return []
        tags = [tag for tag in item.tags if tag in UPOS]
        if len(tags) != len(item.forms):
            raise LoraparseError(
                f"This baseline was trained on gold tags, so every word needs a UPOS, and {item.text[:60]!r} lacks "
                "some. Give it tagged CoNLL-U, or train one with --tags none."
            )
        return tags

    def _read(self, sentence: Input, probabilities: Probabilities) -> list[Arc]:
        network, parts = self.network, self.encoding.parts
        tags = network.best(probabilities, TAG) if TAG in probabilities else sentence.tags
        said = self.encoding.decode(list(zip(*(network.best(probabilities, p) for p in parts), strict=True)), tags)
        relations = probabilities[RELATION]
        root = network.tables.labels[RELATION].index(ROOT)
        heads = repair(said, relations[:, root].tolist())
        kept = np.array([before == after for before, after in zip(said, heads, strict=True)])
        self.repairs.sentences += 1
        self.repairs.words += len(heads)
        self.repairs.repaired_sentences += int(not kept.all())
        self.repairs.repaired_words += int((~kept).sum())

        allowed = (np.arange(relations.shape[1]) == root) == (np.array(heads) == 0)[:, None]
        chosen = np.where(allowed, relations, -1)
        confidences = kept * chosen.max(-1) * np.prod([probabilities[part].max(-1) for part in parts], axis=0)
        columns = tags, heads, network.best({RELATION: chosen}, RELATION), confidences.tolist()
        return [Arc(*row) for row in zip(*columns, strict=True)]


def tag(tagger: Labeler, inputs: Sequence[Input]) -> list[Input]:
    """The sentences with the tagger's tags."""
    pairs = zip(inputs, tagger.predict(inputs), strict=True)
    return [Input(sentence.forms, tagger.best(probabilities, TAG)) for sentence, probabilities in pairs]
