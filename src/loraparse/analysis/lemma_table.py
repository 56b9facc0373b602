"""The lemmas that training has seen in one treebank, and what they show of its conventions."""

from collections.abc import Collection, Container, Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

from loraparse.analysis.dictionary import Dictionary
from loraparse.analysis.lemmas import JOINT, fold, without_joints
from loraparse.analysis.spelling import standardize
from loraparse.corpus.annotation import UPOS

_ENDING_SIZES = (2, 4, 5, 6)
_SAMPLE = 150  # of a tag's forms, to measure how far the dictionary follows the treebank
_SAME_CONVENTIONS = 0.8  # the share of a tag's shared forms on whose lemmas two treebanks must agree
_SHARE_WITH_JOINTS = 0.02  # of a treebank's lemmas. With fewer, its marks are for something else, such as `så_kallad`.
_LINKS = ("", "s", "en", "e")  # what may follow a compound's first part in a word, and not in its lemma
_SHORTEST_PART, _SHORTEST_NEW_PART = 3, 4
_LONGEST_COMPOUND = 48


def count_endings(lemma: str, endings: Container[str]) -> int:
    """How many of a lemma's endings are among a tag's. Where a short one is not, no longer one can be."""
    count = 0
    for size in _ENDING_SIZES:
        if size > len(lemma):
            return count or 1  # a lemma of one letter has no odd ending
        if lemma[-size:] not in endings:
            break
        count += 1
    return count


def _agree(one: dict[str, str], other: dict[str, str]) -> bool:
    shared = one.keys() & other.keys()
    same = sum(one[form] == other[form] for form in shared)
    return same >= _SAME_CONVENTIONS * len(shared) and _joint(one.values()) == _joint(other.values())


def _joint(lemmas: Collection[str]) -> str:
    marks = JOINT.findall("\n".join(lemma for lemma in lemmas if "#" in lemma or "_" in lemma))
    return max(set(marks), key=marks.count) if len(marks) > _SHARE_WITH_JOINTS * len(lemmas) else ""


class LemmaTable:
    def __init__(
        self, own: Sequence[str], others: Iterable[Sequence[str]], language: str, dictionary: Dictionary
    ) -> None:
        """Each entry is a UPOS, a form and a lemma, with tabs between. `others` fill gaps, the earlier ones first."""
        self._language, self._dictionary = language, dictionary
        self.own = self._by_tag(own)
        """For each UPOS, each form's commonest lemma in this treebank."""
        self.lemmas = self.own
        """The same table, with its gaps filled from other treebanks that have the same conventions for the tag."""
        for entries in others:
            usable = {tag: forms for tag, forms in self._by_tag(entries).items() if _agree(forms, self.own[tag])}
            self.lemmas = {tag: usable.get(tag, {}) | forms for tag, forms in self.lemmas.items()}
        self.known, self.endings, self.trust = cache(self._known), cache(self._endings), cache(self._trust)
        self._first_parts = cache(self._list_first_parts)

    @staticmethod
    def _by_tag(entries: Iterable[str]) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {tag: {} for tag in UPOS}
        for entry in entries:
            tag, form, lemma = entry.split("\t")
            found[tag][form] = lemma
        return found

    def plain(self, lemma: str) -> str:
        """The lemma as text and dictionaries spell it: without a compound's joints or Arabic vowel marks."""
        if self._language == "Arabic":
            return standardize(lemma, self._language)
        return JOINT.sub("", lemma) if self.joint and self.joint in lemma else lemma

    def _known(self, upos: str) -> dict[str, str]:
        """The tag's lemmas, by their plain spelling. The treebank's own way to write one wins."""
        lemmas = dict.fromkeys([*self.lemmas[upos].values(), *self.own[upos].values()])
        needs_respelling = self.joint or self._language == "Arabic"
        return dict(zip(map(self.plain, lemmas) if needs_respelling else lemmas, lemmas, strict=True))

    def _endings(self, upos: str) -> set[str]:
        return {lemma[-size:] for size in _ENDING_SIZES for lemma in self.known(upos) if size <= len(lemma)}

    def _trust(self, upos: str) -> float:
        """The smoothed share of the tag's forms, among those that the dictionary has, whose lemma it gets right."""
        forms, right, had = self.own[upos], 0, 0
        for form, lemma in islice(forms.items(), 0, None, len(forms) // _SAMPLE + 1):
            if proposed := self._dictionary.lemma(form, is_name=lemma[0].isupper()):
                had += 1
                right += fold(proposed) == fold(self.plain(without_joints(form, lemma)))
        return (right + 1) / (had + 2)

    @cached_property
    def joint(self) -> str:
        """The mark between the parts of a compound's lemma, if the treebank has one."""
        return _joint(self.own["NOUN"].values())

    def _list_first_parts(self, upos: str) -> set[str]:
        tags = ["VERB"] if upos == "VERB" else ["NOUN", "ADJ"]
        return {part for tag in tags for lemma in self.known(tag).values() for part in lemma.split(self.joint)[:-1]}

    @cached_property
    def marks_particles(self) -> bool:
        """Whether a verb's lemma takes in its separated particle, as Dutch "belde ... op" has `op_bellen`."""
        verbs = self.own["VERB"].items() if self.joint else ()
        return sum(without_joints(form, lemma) != self.plain(lemma) for form, lemma in verbs) > len(verbs) / 50

    def as_written(self, lemma: str, upos: str) -> str:
        """A plainly spelled lemma in the treebank's notation. A new compound is divided into parts that are known."""
        if known := self.known(upos).get(lemma):
            return known
        if not self.joint or upos not in ("NOUN", "ADJ", "VERB") or len(lemma) > _LONGEST_COMPOUND:
            return lemma
        if JOINT.search(lemma):  # a rule gave it its joints
            return lemma
        return self._divide(lemma, upos, is_sure=True) or self._divide(lemma, upos, is_sure=False) or lemma

    def _divide(self, lemma: str, upos: str, *, is_sure: bool) -> str | None:
        """The division with the longest last part. If `is_sure`, the first must have begun other compounds."""
        for cut in range(2, len(lemma) - _SHORTEST_PART + 1):
            rest = lemma[cut:]
            last = self.known(upos).get(rest)
            is_word = last or (len(rest) >= _SHORTEST_NEW_PART and self._dictionary.exact(rest) == rest)
            if is_word and (first := self._first_part(lemma[:cut], upos, is_sure)):
                inner = None if last or len(rest) < 2 * _SHORTEST_NEW_PART else self._divide(rest, upos, is_sure=True)
                return f"{first}{self.joint}{last or inner or rest}"
        return None

    def _first_part(self, start: str, upos: str, is_sure: bool) -> str | None:
        links = _LINKS if self.joint == "_" else _LINKS[:1]
        for stem in (start.removesuffix(link) for link in links if start.endswith(link)):
            if is_sure and stem in self._first_parts(upos) and (upos == "VERB" or len(stem) >= _SHORTEST_PART):
                return stem
            if not is_sure and upos != "VERB" and len(stem) >= _SHORTEST_NEW_PART:
                if known := self.known("NOUN").get(stem):
                    return known
                if (found := self._dictionary.exact(stem)) and (found == stem or len(links) == 1):
                    return stem
        return None
