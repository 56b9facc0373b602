"""What a model is and what it can do, from its manifest and its scores. No weights are loaded."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from iso639 import iter_langs
from pydantic import BaseModel, TypeAdapter, ValidationError

from loraparse.corpus.files import read_text
from loraparse.corpus.languages import SIMPLIFIED_CHINESE, name_of
from loraparse.corpus.treebank import Treebank
from loraparse.errors import LoraparseError
from loraparse.models.manifest import Description, StageFacts
from loraparse.schema import Schema, list_problems

CARD = "README.md"
SCORES = "scores.json"


class Scores(BaseModel):
    """A treebank's entry in `scores.json`."""

    language: str
    raw: dict[str, float | None] = {}
    """The scores from raw text."""
    stages: dict[str, float | None] = {}
    """The scores of each stage on gold input."""


class LanguageSummary(Schema):
    name: str
    code: str | None
    stages: list[str]
    """The stages that know the language. A language that only LS knows is identified, but not parsed."""
    training_words: int | None
    """The words that the last of those stages trained on. `None` if the manifest does not tell."""
    scores: dict[str, Scores]
    """The test scores, by treebank."""


class Summary(Schema):
    folder: str
    base_model: str | None
    revision: str | None
    format: str
    stages: list[str]
    columns: list[str]
    licence: str | None
    data_licences: list[str]
    languages: list[LanguageSummary]


def summarize(folder: Path, description: Description) -> Summary:
    """What every kind of model says of itself in `description`, and what else its folder tells."""
    stages, base, scores = description.stages, description.base, _read_scores(folder / SCORES)
    languages = {language for stage in stages.values() for language in stage.languages}
    return Summary(
        folder=str(folder),
        base_model=base.name if base else None,
        revision=base.revision if base else None,
        format=description.format,
        stages=list(stages),
        columns=description.columns,
        licence=_stated_licence(folder / CARD),
        data_licences=sorted({data.licence or "not stated" for stage in stages.values() for data in stage.data}),
        languages=[_language(name, stages, scores) for name in sorted(languages)],
    )


def _stated_licence(card: Path) -> str | None:
    """The `license` in the card's metadata, where the Hub looks for it too."""
    metadata = (
        re.match(r"---\s*\n(.*?)\n---", card.read_text("utf-8", "replace"), re.DOTALL) if card.is_file() else None
    )
    stated = re.search(r"^license: *(.*\S)", metadata[1], re.MULTILINE) if metadata else None
    return stated[1] if stated else None


def _read_scores(path: Path) -> dict[str, Scores]:
    try:
        return TypeAdapter(dict[str, Scores]).validate_json(read_text(path)) if path.is_file() else {}
    except ValidationError as error:
        raise LoraparseError(f"{path} is damaged. Copy or download the model again.{list_problems(error)}") from None


def _language(name: str, stages: Mapping[str, StageFacts], scores: Mapping[str, Scores]) -> LanguageSummary:
    knowing = [task for task, stage in stages.items() if name in stage.languages]
    last = stages[knowing[-1]]
    words = {data.sha256: data.words for data in last.data if _language_of(data.treebank, last) == name}.values()
    return LanguageSummary(
        name=name,
        code=_codes().get(name),
        stages=knowing,
        training_words=sum(words) if words else None,
        scores={treebank: entry for treebank, entry in scores.items() if entry.language == name},
    )


def _language_of(treebank: str, stage: StageFacts) -> str | None:
    """Where the model does not say, the treebank's name decides, which is that of a folder or of a file."""
    if treebank in stage.treebanks:
        return stage.treebanks[treebank]
    if len(stage.languages) == 1:
        return stage.languages[0]
    return SIMPLIFIED_CHINESE if treebank == "UD_Chinese-GSDSimp" else Treebank(Path(treebank, treebank)).language


@cache
def _codes() -> dict[str | None, str]:
    """Each language's shortest code. Where several languages share our name, ISO's own of that name wins."""
    known = [(name_of(language.pt3), language) for language in iter_langs() if language.pt3]
    known.sort(key=lambda pair: pair[0] == pair[1].name)
    return {name: language.pt1 or language.pt3 for name, language in known} | {SIMPLIFIED_CHINESE: "zh-Hans"}
