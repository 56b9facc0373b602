"""Continuing a model on some of its languages, without harming the others.

The training data of the other languages is not at hand, so an adapter that is trained further would forget them. In a
format that allows it, the earlier adapter therefore stays in the model, and goes on serving those languages.
"""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from loraparse.analysis.gold import language_of
from loraparse.analysis.spec import TaskName, TaskSpec
from loraparse.formats.registry import FORMATS
from loraparse.models.folder import ModelFolder
from loraparse.models.manifest import TaskEntry
from loraparse.training.sources import Source

_EARLIER = "earlier-"
_LOWEST_RATE = 0.1

logger = logging.getLogger(__name__)


def would_forget(spec: TaskSpec, languages: Collection[str]) -> bool:
    """Whether training on these languages leaves out others that the task knows, in a format that can protect them."""
    return FORMATS[spec.format].protects_languages and not set(spec.languages) <= set(languages)


def needs_ls(parent: ModelFolder, sources: Iterable[Source]) -> bool:
    """Whether to train LS too. One adapter serves all languages, so it is left alone if it knows the new data's."""
    if not (entry := parent.manifest.tasks.get("LS")):
        return True
    languages = {language_of(sentence) for source in sources for sentence in source.read("train", ["LS"])}
    if not would_forget(entry.spec, languages) or not languages <= set(entry.spec.languages):
        return True
    logger.info(
        "LS already knows %s, and is kept as it is. To train it anyway, add --task LS.", ", ".join(sorted(languages))
    )
    return False


def join_known_conventions(sources: Sequence[Source], spec: TaskSpec) -> list[Source]:
    """The sources, of which those that are new to the task add to their languages' default treebanks."""
    return [
        source
        if source.entry.conventions or source.treebank.name in spec.treebanks
        else replace(source, joins=spec.defaults)
        for source in sources
    ]


def rate_factor(spec: TaskSpec, languages: Collection[str], words: int, full_rate_words: int) -> float:
    """The factor for the learning rate. A few sentences in a known language must not outweigh all that was learnt."""
    if not would_forget(spec, languages) or not set(languages) <= set(spec.languages) or words >= full_rate_words:
        return 1
    return max(_LOWEST_RATE, words / full_rate_words)


def keep_earlier(
    trained: Mapping[TaskName, TaskEntry], parent: ModelFolder, languages: Collection[str]
) -> tuple[dict[TaskName, TaskEntry], dict[str, Path]]:
    """The trained tasks, each backed by the parent's entry where that is needed, and those entries' folders."""
    entries = dict(trained)
    for name, entry in trained.items():
        earlier = parent.manifest.tasks.get(name)
        if earlier and name != "LS" and would_forget(earlier.spec, languages):
            while earlier.earlier and set(earlier.only_languages) <= set(languages):
                earlier = earlier.earlier
            kept = earlier.renamed({adapter: _EARLIER + adapter for adapter in parent.adapters})
            entries[name] = entry.model_copy(update={"only_languages": sorted(languages), "earlier": kept})
    return entries, {_EARLIER + adapter: folder for adapter, folder in parent.adapters.items()}
