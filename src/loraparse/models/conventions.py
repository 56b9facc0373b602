"""What a model gives one language: its treebank, columns, subtypes and features. No weights are loaded."""

from loraparse.analysis.spec import current_name
from loraparse.analysis.tables import Tables
from loraparse.corpus.annotation import COLUMNS
from loraparse.formats.registry import FORMATS
from loraparse.models.folder import ModelFolder
from loraparse.schema import Schema


class LanguageLabels(Schema):
    language: str
    treebank: str | None
    """The treebank whose conventions the language follows by default."""
    other_treebanks: list[str]
    columns: list[str]
    subtypes: list[str]
    features: dict[str, list[str]]


def language_labels(folder: ModelFolder, language: str) -> LanguageLabels:
    """The labels that the model's UD stage can give the language. One that it was not trained on has few."""
    entry = folder.manifest.tasks["UD"].serving(language)
    spec, treebank = entry.spec, entry.spec.defaults.get(language)
    seen = FORMATS[spec.format].tree_labels(spec, Tables.read(folder.adapters.get(entry.adapter or "")), language)
    features: dict[str, list[str]] = {}
    for feature in sorted({each for feats in seen.feats for each in feats.split("|") if "=" in each}, key=str.lower):
        name, _, value = feature.partition("=")
        features.setdefault(name, []).append(value)
    filled = {"UPOS", "HEAD", "DEPREL", *seen.columns, *(["FEATS"] if features else [])}
    others = [
        name for name, own in spec.treebanks.items() if own == language and treebank != name == current_name(name)
    ]
    return LanguageLabels(
        language=language,
        treebank=treebank,
        other_treebanks=others,
        columns=[column for column in COLUMNS if column in filled],
        subtypes=sorted(relation for relation in seen.relations if ":" in relation),
        features=features,
    )
