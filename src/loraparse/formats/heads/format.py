"""The `heads` format as a whole."""

from collections.abc import Mapping
from pathlib import Path

from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.sizes import Tokenizer
from loraparse.analysis.spec import SHARED, TaskSpec
from loraparse.analysis.tables import TABLES, Tables
from loraparse.engines.protocol import HeadsEngine
from loraparse.engines.registry import HEADS_ENGINES
from loraparse.formats.base import Label
from loraparse.formats.format import Format, TreeLabels
from loraparse.formats.heads.ls import HeadsLS
from loraparse.formats.heads.subwords import Subwords
from loraparse.formats.heads.ud import HeadsUD
from loraparse.formats.heads.wx import HeadsW, HeadsWX
from loraparse.networks.shapes import Outline


class HeadsFormat(Format[HeadsEngine]):
    tasks = {"LS": HeadsLS, "WX": HeadsWX, "W": HeadsW, "UD": HeadsUD}
    engines = HEADS_ENGINES
    retypes_text = has_layer_settings = protects_languages = True

    @staticmethod
    def load_tokenizer(base: Path) -> Tokenizer:
        return Subwords(base)

    def in_spec(self, label: Label, spec: TaskSpec) -> bool:
        return not self.in_tables(label)

    def in_tables(self, label: Label) -> bool:
        _, scope, _ = label
        return scope != SHARED

    def finish_spec(self, spec: TaskSpec, tokenizer: Tokenizer, treebanks: Mapping[str, str]) -> TaskSpec:
        """The first of a language's treebanks becomes its default."""
        firsts = {language: treebank for treebank, language in reversed(list(treebanks.items()))}
        return spec.model_copy(
            update={"treebanks": {**spec.treebanks, **treebanks}, "defaults": spec.defaults | firsts}
        )

    def tree_labels(self, spec: TaskSpec, tables: Tables, language: str) -> TreeLabels:
        treebank = spec.defaults.get(language, "")
        found = {field: tables.get("UD", field, treebank) for field in ("subtype", "feats", "lemma", "xpos")}
        has_lemmas = bool(found["lemma"] if treebank else Dictionary(language))
        feats = [label.partition("\t")[2] for label in found["feats"]]
        return TreeLabels(found["subtype"], feats, ["LEMMA"] * has_lemmas + ["XPOS"] * bool(found["xpos"]))

    def check_adapter(self, folder: Path) -> None:
        Outline.read(folder)
        (folder / TABLES).stat()
