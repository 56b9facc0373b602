"""Combining, sampling and splitting treebanks.

The results hold the given sentences, not copies. They are changed in place where valid CoNLL-U requires it.
"""

import logging
import random
from collections.abc import Sequence
from itertools import pairwise

import regex

from loraparse.corpus.document import Sentence, comment_key
from loraparse.corpus.spacing import space_after
from loraparse.corpus.treebank import Split
from loraparse.errors import LoraparseError
from loraparse.treebank.editing import add_space_after, count_words

logger = logging.getLogger(__name__)


def combine(treebanks: Sequence[Sequence[Sentence]]) -> list[Sentence]:
    """Concatenate treebanks. A repeated sentence id gets a number: `s1`, `s1-2`."""
    sentences = [sentence for treebank in treebanks for sentence in treebank]
    for treebank in treebanks[1:]:
        if treebank and not treebank[0].starts_paragraph:
            treebank[0].comments.insert(0, "# newdoc")
    _make_ids_unique(sentences)
    enhanced = [sentence for sentence in sentences if any(word.deps for word in sentence.words)]
    if 0 < len(enhanced) < len(sentences):
        logger.warning("The enhanced graphs are left out: a file must have them in every sentence or in none.")
        for sentence in enhanced:
            drop_enhanced_graph(sentence)
    return mend_seams(sentences)


def sample(sentences: Sequence[Sentence], size: int, *, in_words: bool = False, seed: int = 1) -> list[Sentence]:
    """Draw `size` random sentences or, with `in_words`, just enough to reach `size` words. They keep their order.

    With the same seed, a smaller sample is a subset of a larger one.
    """
    unit, available = ("words", count_words(sentences)) if in_words else ("sentences", len(sentences))
    if size > available:
        raise LoraparseError(f"The treebank has {available:,} {unit}, so a sample cannot have {size:,}.")
    chosen = []
    for index in _shuffled(len(sentences), seed):
        if size <= 0:
            break
        chosen.append(index)
        size -= len(sentences[index].words) if in_words else 1
    return mend_seams([sentences[index] for index in sorted(chosen)])


def split(
    sentences: Sequence[Sentence], dev: float = 0.1, test: float = 0.1, seed: int | None = None
) -> dict[Split, list[Sentence]]:
    """Split into train, dev and test. `dev` and `test` are shares of the sentences, and 0 leaves that part out.

    The parts are consecutive, so that at most two documents are divided. With a seed they are random.
    """
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise LoraparseError(f"The shares for dev ({dev}) and test ({test}) must add up to less than 1.")
    total = len(sentences)
    order = list(range(total)) if seed is None else _shuffled(total, seed)
    test_start = total - (max(1, round(test * total)) if test else 0)
    dev_start = test_start - (max(1, round(dev * total)) if dev else 0)
    if dev_start < 1:
        raise LoraparseError(f"The treebank has {total} sentences, which leaves none for training. Lower the shares.")
    parts: dict[Split, list[int]] = {
        "train": order[:dev_start],
        "dev": order[dev_start:test_start],
        "test": order[test_start:],
    }
    return {name: mend_seams([sentences[i] for i in sorted(part)]) for name, part in parts.items() if part}


def mend_seams(sentences: list[Sentence]) -> list[Sentence]:
    """Fix what the UD validator rejects in regrouped sentences: `SpaceAfter=No` at a paragraph's end, parallel ids."""
    for sentence, following in pairwise(sentences):
        if following.starts_paragraph and not space_after(sentence.tokens[-1]):
            add_space_after(sentence.tokens[-1])
    seen = set()
    for sentence in sentences:
        if parallel := sentence.get("parallel_id"):
            # A parallel id with a numbered `alt` or `part` is valid only if the file has the whole series.
            if parallel in seen or parallel.count("/") > 1:
                sentence.comments = [line for line in sentence.comments if comment_key(line) != "parallel_id"]
            seen.add(parallel)
    return sentences


def drop_enhanced_graph(sentence: Sentence) -> None:
    sentence.empty_nodes = []
    for word in sentence.words:
        word.deps = None


def _shuffled(size: int, seed: int) -> list[int]:
    return random.Random(seed).sample(range(size), size)


def _make_ids_unique(sentences: Sequence[Sentence]) -> None:
    ids = [sentence.get("sent_id") for sentence in sentences]
    taken = set(ids)
    repeats: dict[str, int] = {}
    for sentence, name in zip(sentences, ids, strict=True):
        if name is None:
            continue
        if name in repeats:
            new = name
            while new in taken:
                repeats[name] += 1
                new = regex.sub("/|$", rf"-{repeats[name]}\g<0>", name, count=1)  # before any /language suffix
            sentence.set("sent_id", new)
            taken.add(new)
        repeats.setdefault(name, 1)
