"""Rewrite the tables of the default model's card, from its manifest, its recipe and its `scores.json`.

    python scripts/card_tables.py PEERS

PEERS is a TSV file of published figures, with the columns system, treebank, input (raw, or gold words) and LAS.
"""

import argparse
import csv
import json
import re
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from loraparse.bundled import MODELS
from loraparse.models.folder import ModelFolder
from loraparse.models.manifest import Manifest
from loraparse.models.summary import CARD, SCORES
from loraparse.training.recipe import load_recipe
from loraparse.views.tables import Table

FOLDER = MODELS["multilingual"]
PEER = "UDPipe 2"
INPUTS = {"raw": "raw text", "stages": "gold words"}
SHOWN = {
    "raw": ("LANG", "SENT", "WORD", "UPOS", "FEATS", "LEMMA", "UAS", "LAS"),
    "stages": ("UPOS", "XPOS", "FEATS", "LEMMA", "UAS", "LAS", "MLAS", "BLEX"),
}
SHOWN_BY_LANGUAGE = ("SENT", "WORD", "UPOS", "LEMMA", "LAS")
_GENERATED = r"(?m)^\| (?:Language|Treebank|Input) .*\n(?:\|.*\n)*"  # the card's other tables stay as they are


class Card:
    def __init__(self, manifest: Manifest, scores: dict[str, Any], peers: Path) -> None:
        self._ud, self._scores = manifest.tasks["UD"], scores
        rows = csv.DictReader(peers.read_text("utf-8").splitlines(), delimiter="\t")
        self._peers = {(row["treebank"], row["input"] == "raw"): row["LAS"] for row in rows if row["system"] == PEER}
        self._paper = {entry.name for entry in load_recipe("paper").treebanks} & scores.keys()
        defaults = set(self._ud.spec.defaults.values()) & scores.keys()
        self._groups = {
            f"the {len(self._paper)} marked †": [scores[name] for name in self._paper],
            f"the {len(defaults)} defaults": [scores[name] for name in defaults],
            f"all {len(scores)}": [*scores.values()],
        }

    def _cells(self, name: str, mode: str, metrics: tuple[str, ...]) -> list[str]:
        if not (entry := self._scores.get(name)):
            return [""] * (len(metrics) + 1)
        peer = self._peers.get((name.removeprefix("UD_").lower(), mode == "raw"))
        cells = ["" if metric in entry["lacks"] else f"{entry[mode][metric]:.1f}" for metric in metrics]
        return [*cells, f"{float(peer):.1f}" if peer else ""]

    def languages(self) -> Table:
        rows = []
        for language, default in sorted(self._ud.spec.defaults.items()):
            words = sum(data.words for data in self._ud.data if self._ud.spec.treebanks.get(data.treebank) == language)
            cells = self._cells(default, "raw", SHOWN_BY_LANGUAGE)
            rows.append([language, default.partition("-")[2], f"{round(words, -3):,}", *cells])
        return Table(["Language", "Default treebank", "Training words", *SHOWN_BY_LANGUAGE, f"{PEER}'s LAS"], rows, 2)

    def treebanks(self, mode: str) -> Table:
        rows = []
        for label, entries in self._groups.items():
            had = ([each[mode][metric] for each in entries if metric not in each["lacks"]] for metric in SHOWN[mode])
            rows.append([f"Mean of {label}", *(f"{fmean(found):.1f}" for found in had), ""])
        for name in sorted(self._scores):
            rows.append(
                [name.removeprefix("UD_") + " †" * (name in self._paper), *self._cells(name, mode, SHOWN[mode])]
            )
        return Table(["Treebank", *SHOWN[mode], f"{PEER}'s LAS"], rows)

    def calibration(self) -> Table:
        rows = []
        for mode, given in INPUTS.items():
            for label, entries in self._groups.items():
                words, stated, right = np.sum([entry["confidence"][mode] for entry in entries], axis=0).T
                shares = f"{words[-1] / words.sum():.1%}", f"{right[-1] / words[-1]:.1%}"
                rows.append([given, label, f"{np.abs(stated - right).sum() / words.sum():.3f}", *shares])
        return Table(
            ["Input", "Treebanks", "Expected calibration error", "Words above 0.9", "Of those, right"], rows, 2
        )

    def data(self) -> Table:
        entries = [entry for entry in load_recipe("multilingual").treebanks if (entry.name or "").startswith("UD_")]
        rows = []
        for entry, data in zip(entries, self._ud.data, strict=True):
            release = f"{entry.release}{', outdated' * entry.outdated}"
            rows.append([data.treebank, release, data.split.replace("+", ", "), data.licence or "", f"{data.words:,}"])
        return Table(["Treebank", "Release", "Files", "Licence", "Words"], rows, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    scores = json.loads((FOLDER / SCORES).read_bytes())
    card = Card(ModelFolder.open(FOLDER).manifest, scores, parser.parse_args().peers)
    tables = [card.languages(), *map(card.treebanks, SHOWN), card.calibration(), card.data()]
    *before, last = re.split(_GENERATED, (FOLDER / CARD).read_text("utf-8"))
    parts = (f"{prose}{table.markdown()}\n" for prose, table in zip(before, tables, strict=True))
    (FOLDER / CARD).write_text("".join(parts) + last, "utf-8")


if __name__ == "__main__":
    main()
