"""Spans of words whose text is cut from the original, and the noun phrases of a tree."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from loraparse.corpus.document import Word

_NOMINAL_TAGS = ("NOUN", "PRON", "PROPN")
_ARGUMENTS = ("iobj", "nmod", "nsubj", "obj", "obl")
_PARTS = ("clf", "compound", "det", "fixed", "flat", "goeswith", "nummod")
"""The relations of words that belong to another word's phrase, and head none of their own."""
_MODIFIERS = (*_PARTS, "acl", "amod", "nmod")
_PAIRED = ("Pi", "Pf", "Ps", "Pe")  # Unicode's categories of quotation marks and brackets


class Span(list["Word"]):
    """Some words of one sentence, in its order, with the word that heads them. It is a list of those words."""

    def __init__(self, words: Iterable["Word"], root: "Word") -> None:
        super().__init__(words)
        self.root = root

    @property
    def start_char(self) -> int:
        return self[0].start_char

    @property
    def end_char(self) -> int:
        return self[-1].end_char

    @property
    def is_continuous(self) -> bool:
        """False if other words stand among these, as can happen in a subtree with crossing arcs."""
        return self[-1].id - self[0].id == len(self) - 1

    @property
    def text(self) -> str:
        """`document.text[start_char:end_char]`. If the span is not continuous, its parts' texts with spaces between."""
        parts = [[self.start_char, self[0].end_char]]
        for previous, word in pairwise(self):
            if word.id == previous.id + 1 or word.start_char < parts[-1][1]:
                parts[-1][1] = word.end_char
            else:
                parts.append([word.start_char, word.end_char])
        sentence = self.root.sentence
        return " ".join(sentence.text[start - sentence.start_char : end - sentence.start_char] for start, end in parts)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Span({self.text!r})"


def _relation(word: "Word") -> str:
    return (word.deprel or "").partition(":")[0]


def _is_punctuation(word: "Word", *, paired: bool) -> bool:
    """Whether the word is a quotation mark or a bracket, or else whether it is any other punctuation."""
    is_paired = all(letter in "\"'`" or unicodedata.category(letter) in _PAIRED for letter in word.text)
    return word.deprel == "punct" and is_paired == paired


class Phrases:
    """Finds the subtrees and the noun phrases among words whose ids count from 1."""

    def __init__(self, words: Sequence["Word"]) -> None:
        self._words = words
        self._children: dict[int | None, list[Word]] = defaultdict(list)
        for word in words:
            self._children[word.head].append(word)

    def subtree(self, head: "Word") -> list["Word"]:
        found, seen = [head], {head.id}
        for word in found:
            found += [child for child in self._children[word.id] if child.id not in seen]  # so that a cycle ends too
            seen.update(child.id for child in self._children[word.id])
        return sorted(found, key=lambda word: word.id)

    def nominal_heads(self) -> Iterator["Word"]:
        """The words that head a noun phrase. Chinese tags a noun's last part, such as 人 in 中国人, as PART."""
        for word in self._words:
            relation = _relation(word)
            nominal = word.upos in _NOMINAL_TAGS or (word.upos == "PART" and relation in _ARGUMENTS)
            possessive = word.upos == "PRON" and (word.deprel == "nmod:poss" or "Poss=Yes" in (word.feats or ""))
            if (
                nominal
                and relation not in (*_PARTS, "amod", "case", "expl")
                and not (possessive and relation == "nmod")
            ):
                yield word

    def noun_phrase(self, head: "Word", *, nested: bool = True) -> list["Word"]:
        """The run of words that the head and its modifiers make up. Clauses that follow it are left out.

        Without `nested`, so are the noun phrases that follow it, such as "of the village".
        """
        left_out = ("acl",) if nested else ("acl", "nmod")
        inside = {head.id}
        for child in self._children[head.id]:
            relation = _relation(child)
            if relation in _MODIFIERS and not (child.id > head.id and relation in left_out):
                inside.update(word.id for word in self.subtree(child))
        first, last = min(inside), max(inside)
        inner = (child for child in self._children[head.id] if first < child.id < last)
        inside.update(word.id for child in inner if _relation(child) != "cop" for word in self.subtree(child))
        start = end = head.id
        while start - 1 in inside:
            start -= 1
        while end + 1 in inside:
            end += 1
        return self._tidied(start, end, head.id)

    def _tidied(self, start: int, end: int, head: int) -> list["Word"]:
        """The words from one id to another, without a comma at either end, and with both quotes of a pair."""
        words = self._words
        while start < head and _is_punctuation(words[start - 1], paired=False):
            start += 1
        while end > head and _is_punctuation(words[end - 1], paired=False):
            end -= 1
        if sum(_is_punctuation(word, paired=True) for word in words[start - 1 : end]) % 2:
            if end < len(words) and _is_punctuation(words[end], paired=True):
                end += 1
            elif start > 1 and _is_punctuation(words[start - 2], paired=True):
                start -= 1
        return list(words[start - 1 : end])

    def span(self, head: "Word") -> Span:
        """The head's noun phrase. An article that is fused with a preposition outside it, as in "du", is left out."""
        words = self.noun_phrase(head)
        if words[0].id > 1:
            outside = self._words[words[0].id - 2]
            while words[0] is not head and words[0].start_char < outside.end_char <= head.start_char:
                words.pop(0)
        return Span(words, head)
