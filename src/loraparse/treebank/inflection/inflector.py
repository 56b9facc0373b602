"""A trained inflector, and the folder that it is saved in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from loraparse.corpus.files import write_whole
from loraparse.errors import LoraparseError
from loraparse.models.saved import read_saved
from loraparse.schema import Schema
from loraparse.treebank.inflection.network import END, PAD, RESERVED, START, Transducer
from loraparse.treebank.inflection.unimorph import Cell, Entry

MANIFEST = "inflector.json"
WEIGHTS = "inflector.safetensors"
_BATCH = 256
_REMEDY = "Train or copy it again."


class Manifest(Schema):
    format_version: int = 1
    width: int = Field(ge=2, le=2048, multiple_of=2)
    alphabet: str
    cells: list[Annotated[Cell, Field(min_length=1)]] = Field(min_length=1)
    """The table's cells, the most frequent first."""
    growth: int = Field(ge=0, le=1000)
    """The largest number of characters by which a form in the table is longer than its lemma."""


class Inflector:
    def __init__(self, manifest: Manifest, dropout: float = 0.0) -> None:
        self.manifest = manifest
        self._tags = sorted({tag for cell in manifest.cells for tag in cell})
        self.network = Transducer(len(manifest.alphabet), len(self._tags), manifest.width, dropout)

    @classmethod
    def load(cls, folder: Path) -> "Inflector":
        missing = f"{folder} is not an inflector: it has no {MANIFEST}. Make one: `loraparse treebank train-inflector`."
        inflector = cls(read_saved(folder / MANIFEST, Manifest, missing, _REMEDY))
        try:
            inflector.network.load_state_dict(load_file(folder / WEIGHTS))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise LoraparseError(f"{folder} is damaged ({str(error).splitlines()[0]}). {_REMEDY}") from None
        return inflector

    def save(self, folder: Path) -> None:
        """Write the weights, then the manifest, so that a folder with a manifest is always complete."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFEST).unlink(missing_ok=True)
        (folder / WEIGHTS).write_bytes(save(self.network.state_dict()))
        with write_whole(folder / MANIFEST) as stream:
            stream.write(self.manifest.model_dump_json() + "\n")

    def inflect(self, requests: Sequence[tuple[str, Cell]]) -> list[str]:
        """Inflect each lemma for its cell. Where the network's output is empty or never ends, the lemma is returned."""
        self.network.eval()
        forms: dict[tuple[str, Cell], str] = {}
        distinct = sorted(set(requests), key=lambda request: (len(request[0]), request))
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            lemmas, cells = zip(*batch, strict=True)
            known = self.manifest.alphabet
            alphabet = known + "".join(sorted(set("".join(lemmas)) - set(known)))
            steps = len(lemmas[-1]) + self.manifest.growth + 1
            rows = self.network.generate(encode(lemmas, alphabet), self.encode_cells(cells), steps).tolist()
            for (lemma, cell), row in zip(batch, rows, strict=True):
                ended = END in row[: len(lemma) + self.manifest.growth + 1]
                form = "".join(alphabet[i - RESERVED] for i in row[: row.index(END)]) if ended else ""
                forms[lemma, cell] = " ".join(form.split()) or lemma
        return [forms[request] for request in requests]

    def accuracy(self, entries: Sequence[Entry]) -> float:
        """Exact-match accuracy on the entries, as a percentage."""
        forms = self.inflect([(entry.lemma, entry.cell) for entry in entries])
        return 100 * sum(form == entry.form for form, entry in zip(forms, entries, strict=True)) / len(entries)

    def encode_cells(self, cells: Sequence[Cell]) -> Tensor:
        return torch.tensor([[tag in cell for tag in self._tags] for cell in cells], dtype=torch.float32)


def encode(words: Sequence[str], alphabet: str) -> Tensor:
    ids = {character: index for index, character in enumerate(alphabet, RESERVED)}
    rows = [torch.tensor([START, *(ids[character] for character in word), END]) for word in words]
    return pad_sequence(rows, batch_first=True, padding_value=PAD)
