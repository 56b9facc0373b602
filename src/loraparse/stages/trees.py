"""UD: giving each word its tags, lemma, features, head and relation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from loraparse.analysis.items import Arc, Segment, Words
from loraparse.analysis.lexicon import Lexicon
from loraparse.analysis.sizes import divide
from loraparse.stages.base import TreeStage, cut_merit
from loraparse.stages.drafts import DocumentDraft, Draft
from loraparse.stages.own_words import with_own_lemmas, with_required_tags


def parse_trees(stage: TreeStage, documents: Sequence[DocumentDraft], lexicon: Lexicon | None = None) -> None:
    """Give each sentence a tree.

    A sentence beyond the stage's limits becomes several, cut between tokens. If it came with the input it stays one:
    its parts are parsed apart, and the later parts' roots hang on the first one's.
    """
    asked: list[tuple[Draft, list[Words]]] = []
    for document in documents:
        own = [pair for draft in document.sentences for pair in _within_limits(stage, draft)]
        document.sentences = [draft for draft, _ in own]
        asked += own
    if lexicon:
        asked = [(draft, [with_required_tags(lexicon, item, draft.language) for item in own]) for draft, own in asked]
    answers = stage(item for _, items in asked for item in items)
    for draft, items in asked:
        draft.arcs = next(answers) if len(items) == 1 else _joined(list(islice(answers, len(items))))
        _weigh_tokens(draft)
        if lexicon:
            draft.arcs = with_own_lemmas(lexicon, draft)


def _within_limits(stage: TreeStage, draft: Draft) -> Iterator[tuple[Draft, list[Words]]]:
    """The sentence, or the sentences into which it is divided, each with what the stage is asked about it."""
    forms, limits, segments = draft.forms, stage.limits, draft.segments
    costs = stage.word_costs(forms)
    tags = [word.upos for word in draft.given.words] if draft.given and not draft.pieces else [None] * len(forms)
    language = draft.language_for(stage)
    if len(forms) <= limits.sentence_words and sum(costs) <= limits.sentence_tokens:
        yield draft, [Words(language, draft.source[segments[0].start : segments[-1].end], forms, tags, draft.treebank)]
        return

    draft.divided = True
    if not draft.given and len(segments) > 1:
        counts = [len(segment.words) for segment in segments]
        token_costs = [sum(costs[end - count : end]) for count, end in zip(counts, accumulate(counts), strict=True)]
        for part in _parts(stage, segments, counts, token_costs):
            yield from _within_limits(stage, replace(draft, segments=segments[part.start : part.stop]))
        return

    owners = [segment for segment in segments for _ in segment.words]
    items = []
    for part in _parts(stage, owners, [1] * len(forms), costs):
        text, words = draft.source[owners[part[0]].start : owners[part[-1]].end], slice(part.start, part.stop)
        items.append(Words(language, text, forms[words], tags[words], draft.treebank))
    yield draft, items


def _parts(stage: TreeStage, tokens: Sequence[Segment], counts: Sequence[int], costs: Sequence[int]) -> list[range]:
    """Divide a sequence whose element `i` lies in `tokens[i]`, has `counts[i]` words and takes `costs[i]` tokens."""
    budgets = [(counts, stage.limits.sentence_words), (costs, stage.limits.sentence_tokens)]
    return divide(budgets, lambda i: cut_merit(tokens[i - 1].words[-1], tokens[i - 1].end < tokens[i].start))


def _joined(trees: list[list[Arc]]) -> list[Arc]:
    """One tree of several consecutive ones."""
    arcs = list(trees[0])
    root = next(number for number, arc in enumerate(arcs, 1) if not arc.head)
    for tree in trees[1:]:
        offset = len(arcs)
        arcs += [
            arc._replace(head=arc.head + offset)
            if arc.head
            else arc._replace(head=root, relation="dep", confidence=0.0)
            for arc in tree
        ]
    return arcs


def _weigh_tokens(draft: Draft) -> None:
    """An arc is right only if the words at both its ends are, so lower its confidence by the doubt about them."""
    owners = [segment for segment in draft.segments for _ in segment.words]
    for index, (arc, own) in enumerate(zip(draft.arcs, owners, strict=True)):
        above = owners[arc.head - 1] if arc.head else own
        if (chance := own.confidence if above is own else own.confidence * above.confidence) < 1:
            draft.arcs[index] = Arc(*arc[:3], arc.confidence * chance, *arc[4:])
