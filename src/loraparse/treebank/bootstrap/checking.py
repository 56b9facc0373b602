"""Checking the files that a person has corrected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from loraparse.corpus.annotation import check_labels, check_tree, check_xpos
from loraparse.corpus.conllu import blocks, read_sentence
from loraparse.corpus.document import Sentence
from loraparse.corpus.files import read_text
from loraparse.corpus.spacing import join_forms
from loraparse.corpus.text import normalize
from loraparse.errors import ConlluError, LoraparseError
from loraparse.scoring.metrics import TREE_METRICS, Comparison, figures, metrics_of

_PROBLEMS_SHOWN = 30


@dataclass(frozen=True)
class Review:
    """The comparison of a corrected round with the parser's draft."""

    path: Path
    sentences: int
    words: int
    untouched: bool
    same_text: int
    """How many sentences still have a drafted one's id and text. The others were split, joined, added or edited."""
    left_out: int
    """How many of the draft's sentence ids are missing from the corrected file."""
    draft_scores: dict[str, float]
    """The draft's F1 scores against the corrections, on the sentences counted in `same_text`."""


def read_corrected(paths: Sequence[Path]) -> list[list[Sentence]]:
    """Read and check each file's sentences. The problems of all the files are raised together, in one error."""
    problems: list[str] = []
    ids: dict[str, Path] = {}
    rounds = []
    for path in paths:
        sentences = []
        lines = normalize(read_text(path)).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for block in blocks(lines):
            try:
                sentences.append(sentence := read_sentence(block, str(path)))
                problems += map(str, _faults(sentence, path, ids))
            except ConlluError as error:
                problems.append(str(error))
        if not any(map(str.strip, lines)):
            problems.append(f"{path} is empty. Restore your copy, or copy the file from the drafts folder.")
        rounds.append(sentences)
    if problems:
        shown = problems[:_PROBLEMS_SHOWN] + ["..."] * (len(problems) > _PROBLEMS_SHOWN)
        raise LoraparseError("\n  ".join([f"Mend these and run the command again ({len(problems)} in all):", *shown]))
    return rounds


def _faults(sentence: Sentence, path: Path, ids: dict[str, Path]) -> Iterator[ConlluError]:
    for check in (check_tree, check_labels, check_xpos):
        try:
            check(sentence, str(path))
        except ConlluError as error:
            yield error
    line, name, text = sentence.words[0].line, sentence.get("sent_id"), join_forms(sentence.tokens)
    if not name or name.split() != [name]:
        yield ConlluError(str(path), line, "the sentence needs a `# sent_id = ...` without spaces.")
    elif name in ids:
        yield ConlluError(str(path), line, f"the sent_id {name} is already used in {ids[name].name}. Give another.")
    else:
        ids[name] = path
    if (sentence.get("text") or "").split() != text.split():
        problem = f"`# text` must be the forms, spaced as SpaceAfter=No says. They give: {text}"
        yield ConlluError(str(path), line, problem)


def review(path: Path, corrected: Sequence[Sentence], drafted: Sequence[Sentence]) -> Review:
    def key(sentence: Sentence) -> tuple[str | None, str]:
        return sentence.get("sent_id"), "".join(join_forms(sentence.tokens).split())

    def rows(sentences: Sequence[Sentence]) -> list[list[tuple[object, ...]]]:
        return [[(w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in s.words] for s in sentences]

    drafts = {key(sentence): sentence for sentence in drafted}
    gold = [sentence for sentence in corrected if key(sentence) in drafts]
    scores = figures(Comparison(gold, [drafts[key(sentence)] for sentence in gold]).counts()) if gold else {}
    return Review(
        path=path,
        sentences=len(corrected),
        words=sum(len(sentence.words) for sentence in corrected),
        untouched=rows(corrected) == rows(drafted),
        same_text=len(gold),
        left_out=len({name for name, _ in drafts} - {sentence.get("sent_id") for sentence in corrected}),
        draft_scores={metric: scores[metric] for metric in (*metrics_of("W"), *TREE_METRICS) if metric in scores},
    )
