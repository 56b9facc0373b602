"""UD: giving each word its tags, lemma, features, head and relation."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TypeAlias

from loraparse.analysis.items import Arc, Words
from loraparse.analysis.sizes import divide
from loraparse.corpus.document import Document, Sentence, Token
from loraparse.corpus.spacing import join_forms
from loraparse.stages.base import Stage, cut_merit, working_language

TreeStage: TypeAlias = Stage[Words, list[Arc]]


def divide_long_sentences(stage: TreeStage, document: Document) -> None:
    """Replace each sentence that is beyond the stage's limits by several, cut between tokens."""
    sentences = []
    for sentence in document.sentences:
        parts = _parts(stage, sentence.tokens, [[word.text for word in token.words] for token in sentence.tokens])
        if len(parts) == 1:
            sentences.append(sentence)
            continue
        sentence.set("divided", "yes")
        for part in parts:
            tokens = sentence.tokens[part.start : part.stop]
            start, end = tokens[0].start_char, tokens[-1].end_char
            sentences.append(Sentence(document.text[start:end], start, end, tokens, list(sentence.comments)))
            sentences[-1].language_confidence = sentence.language_confidence
            for number, word in enumerate(sentences[-1].words, 1):
                word.id = number
    document.sentences = sentences


def parse_trees(stage: TreeStage, sentences: Sequence[Sentence]) -> None:
    """Give each sentence a tree. One that is too long is parsed in parts, and their roots hang on the first one's.

    Lemmas, features and language-specific tags that it came with are kept.
    """
    plans = []
    for sentence in sentences:
        owners = [token for token in sentence.tokens for _ in token.words]
        plans.append((sentence, owners, _parts(stage, owners, [[word.text] for word in sentence.words])))
    answers = stage(item for plan in plans for item in _items(stage, *plan))
    for sentence, _, parts in plans:
        if len(parts) > 1:
            sentence.set("divided", "yes")
        words, root = sentence.words, 0
        has_feats = any(word.feats for word in words)  # then `_` means that a word has none
        for part in parts:
            for word, arc in zip(words[part.start : part.stop], next(answers), strict=True):
                word.upos, word.deprel, word.confidence, word.deps = arc.upos, arc.relation, arc.confidence, None
                word.lemma, word.xpos = word.lemma or arc.lemma, word.xpos or arc.xpos
                word.feats = word.feats if has_feats else arc.feats
                word.head = arc.head + part.start if arc.head else root
                if not arc.head and root:
                    word.deprel, word.confidence = "dep", 0.0
                elif not arc.head:
                    root = word.id
        sentence.empty_nodes = []  # they belong to the enhanced graph, which the new tree outdates


def _parts(stage: TreeStage, tokens: Sequence[Token], forms: Sequence[Sequence[str]]) -> list[range]:
    """Divide a sequence whose element `i` has the words `forms[i]` and lies in `tokens[i]`."""
    counts = [len(words) for words in forms]
    flat = stage.word_costs([form for words in forms for form in words])
    costs = [sum(flat[end - count : end]) for count, end in zip(counts, accumulate(counts), strict=True)]
    budgets = [(counts, stage.limits.sentence_words), (costs, stage.limits.sentence_tokens)]
    return divide(budgets, lambda i: cut_merit(forms[i - 1][-1], tokens[i - 1].end_char < tokens[i].start_char))


def _items(stage: TreeStage, sentence: Sentence, owners: list[Token], parts: list[range]) -> list[Words]:
    language, words = working_language(sentence, stage), sentence.words
    items = []
    for part in parts:
        tokens = [owners[i] for i in part if i == part.start or owners[i] is not owners[i - 1]]
        forms, tags = [words[i].text for i in part], [words[i].upos for i in part]
        items.append(Words(language, join_forms(tokens), forms, tags, sentence.get("treebank") or ""))
    return items
