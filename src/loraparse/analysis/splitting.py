"""Splitting a chunk of text into words by what stands before and after its host, in any letter case.

An affix is two fields with a tab between: what the chunk has there, and what that becomes. In the second, a space
separates words and a line break tokens. "Doesn't" has the suffix `n't`, ` n't`; "del" has the suffix `l`, ` el`. The
host may lose a written stress, as in "dámelo". A chunk can have any known prefix with any known suffix.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from loraparse.analysis.items import Segment
from loraparse.analysis.lemmas import fold
from loraparse.corpus.text import Piece, normalize, plain_quotes, split_graphemes, split_pieces, to_form

NO_AFFIX = "\t"
_UNSTRESSED = str.maketrans("áéíóúÁÉÍÓÚ", "aeiouAEIOU")
_LONGEST_AFFIX = 12
_SURE_HOST = 4  # letters: a chunk's longest word is its host if it has at least this many
_MOST_OPTIONS = 64
_LONGEST_CHUNK = 128  # characters. Anything longer is no word, and is not split.
_TATWEEL = "\u0640"


class Split(NamedTuple):
    """One way to split a chunk. The tokens' offsets count from its start."""

    prefix: str
    host: str
    suffix: str
    unstressed: bool
    tokens: list[Segment]


def chunks(pieces: Sequence[Piece], tokens: Iterable[Segment]) -> Iterator[tuple[range, list[Segment]]]:
    """The shortest runs of pieces that hold whole tokens, each with those tokens."""
    last_piece = {piece.end: index for index, piece in enumerate(pieces)}
    first, held = 0, []
    for token in tokens:
        held.append(token)
        if (last := last_piece.get(token.end)) is not None:
            yield range(first, last + 1), held
            first, held = last + 1, []


def _key(text: str) -> str:
    return fold(plain_quotes(text))


def spell_out(tokens: Iterable[Segment]) -> str:
    """The tokens' words, in the notation of affixes."""
    return _key("\n".join(" ".join(token.words) for token in tokens))


def useful_affixes(splits: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The kinds and labels of the affixes that these chunks, each with its words spelled out, need."""
    choices = [found for chunk, words in dict.fromkeys(splits) if (found := _explain(_key(to_form(chunk)), words))]
    counts = Counter(affix for found in choices for pair in found for affix in pair)
    # The host is the word that leaves the commonest affixes: `'ll` after "I", and not `i` before "'ll".
    best = (max(found, key=lambda pair: min(counts[affix] for affix in pair)) for found in choices)
    return (affix for affix, _ in Counter(affix for pair in best for affix in pair).most_common())


def _explain(old: str, new: str) -> list[tuple[tuple[str, str], tuple[str, str]]]:
    """The prefix and the suffix, each with its kind, for each word that could be the host."""
    if " " in old:
        return []
    words = new.replace("\n", " ").split(" ")
    longest = max(map(len, words))
    hosts = [count for count, word in enumerate(words) if len(word) == longest or longest < _SURE_HOST]
    if old != old.translate(_UNSTRESSED) == "".join(words):
        old, hosts = "".join(words), [0]  # only a host loses its stress
    found = [
        (f"{prefix}\t{new_prefix}", f"{suffix}\t{new_suffix}")
        for count, (prefix, suffix, new_prefix, new_suffix) in edits_around_words(old, new).items()
        if count in hosts and max(len(prefix), len(suffix)) <= _LONGEST_AFFIX
    ]
    return [(("prefix", prefix), ("suffix", suffix)) for prefix, suffix in found or [(f"{old}\t{new}", NO_AFFIX)]]


def edits_around_words(old: str, new: str) -> dict[int, tuple[str, str, str, str]]:
    """How a chunk's ends change when it is spelled out as `new`, for each word that keeps some of its letters.

    The keys are the words' indexes. An edit is the old prefix, the old suffix, the new prefix and the new suffix.
    """
    words = new.replace("\n", " ").split(" ")
    matcher, start, edits = SequenceMatcher(None, old, new, autojunk=False), 0, {}
    for count, word in enumerate(words):
        i, j, size = start - count, start, len(word)
        if old != "".join(words):
            i, j, size = matcher.find_longest_match(0, len(old), start, start + len(word))
        if size:
            edits[count] = old[:i], old[i + size :], new[:j], new[j + size :]
        start += len(word) + 1
    return edits


class Splitter:
    def __init__(
        self,
        prefixes: Iterable[str],
        suffixes: Iterable[str],
        standard: Callable[[str], str] = str,
        allows: Callable[[list[str], int], bool] = lambda *_: True,
    ) -> None:
        """`standard` gives a text's standard spelling, and `allows` judges a split's words, given the host's index."""
        self._prefixes, self._suffixes = _by_text(prefixes), _by_text(suffixes)
        self._standard, self._allows = standard, allows

    def options(self, chunk: str) -> list[Split]:
        """The ways to split a chunk, each with another result."""
        if len(chunk) > _LONGEST_CHUNK:
            return []
        graphemes = split_graphemes(chunk, split_pieces(chunk))
        forms = [self._standard(to_form(chunk[grapheme.start : grapheme.end])) for grapheme in graphemes]
        forms = [form.replace(_TATWEEL, "") for form in forms] if self._standard is not str else forms
        form = "".join(forms)
        if not form or any(grapheme.space_before for grapheme in graphemes):
            return []  # CoNLL-U allows no space in a multiword token
        edges = dict(zip(accumulate(map(len, forms), initial=0), range(len(forms) + 1), strict=True))
        edges[0] = 0  # a tatweel has no letters, and goes with the word before it, or else with the first
        found: dict[str, Split] = {}
        for prefix, host, suffix in self._fitting(form):
            for stem in dict.fromkeys([host, host.translate(_UNSTRESSED)][: 1 + (suffix != NO_AFFIX)]):
                spelled = prefix.partition("\t")[2] + stem + suffix.partition("\t")[2]
                if (" " not in spelled and "\n" not in spelled) or not self._has_real_host(prefix, stem, suffix):
                    continue
                if tokens := _cut(chunk, graphemes, edges, form, spelled) or _rewrite(chunk, form, spelled):
                    found.setdefault(spell_out(tokens), Split(prefix, _key(stem), suffix, stem != host, tokens))
        return list(found.values())[:_MOST_OPTIONS]

    def _has_real_host(self, prefix: str, stem: str, suffix: str) -> bool:
        """Whether the word that holds the stem is real. Beside an apostrophe it may be a name, as in "d'Artagnan"."""
        before, after = (affix.partition("\t")[2].replace("\n", " ") for affix in (prefix, suffix))
        beside_apostrophe = before.rstrip().endswith("'") or after.lstrip().startswith("'")
        return not stem or beside_apostrophe or self._allows((before + stem + after).split(" "), before.count(" "))

    def _fitting(self, form: str) -> Iterator[tuple[str, str, str]]:
        key = _key(form)
        for start in range(min(len(key), _LONGEST_AFFIX) + 1):
            for prefix in self._prefixes.get(key[:start], ()):
                for end in range(max(start, len(key) - _LONGEST_AFFIX), len(key) + 1):
                    yield from ((prefix, form[start:end], suffix) for suffix in self._suffixes.get(key[end:], ()))


def _by_text(affixes: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for affix in dict.fromkeys([NO_AFFIX, *affixes]):
        found.setdefault(affix.partition("\t")[0], []).append(affix)
    return found


def _cut(chunk: str, graphemes: list[Piece], edges: dict[int, int], form: str, spelled: str) -> list[Segment]:
    """The tokens, if the words are the chunk's own graphemes. `edges` numbers those by their places in the form."""
    words = spelled.replace("\n", " ").split(" ")
    places = list(accumulate(map(len, words), initial=0))
    if len(words) < 2 or not all(words) or _key("".join(words)) != _key(form) or not edges.keys() >= set(places):
        return []
    lengths = (edges[end] - edges[start] for start, end in pairwise(places))
    return cut_tokens(chunk, graphemes, [list(islice(lengths, token.count(" ") + 1)) for token in spelled.split("\n")])


def cut_tokens(text: str, graphemes: Sequence[Piece], lengths: Sequence[Sequence[int]]) -> list[Segment]:
    """The tokens whose words have these numbers of graphemes, or none if a multiword token would hold a space."""
    tokens, position = [], 0
    for own in lengths:
        edges = list(accumulate(own, initial=position))
        if len(own) > 1 and any(grapheme.space_before for grapheme in graphemes[position + 1 : edges[-1]]):
            return []
        words = tuple(to_form(text[graphemes[start].start : graphemes[end - 1].end]) for start, end in pairwise(edges))
        tokens.append(Segment(graphemes[position].start, graphemes[edges[-1] - 1].end, words, ()))
        position = edges[-1]
    return tokens


def rewritten_token(start: int, end: int, spelled: str) -> list[Segment]:
    """One token whose words are not its own letters, or none if a word would be empty. Spaces separate the words."""
    words = normalize(spelled).split(" ")
    return [Segment(start, end, tuple(words), ())] if all(words) else []


def _rewrite(chunk: str, form: str, spelled: str) -> list[Segment]:
    """The rewritten token, whose words take the chunk's letter case."""
    if form.isupper() and len(form) > 1:
        spelled = spelled.upper()
    elif form[0].isupper():
        spelled = spelled[:1].upper() + spelled[1:].lower() if spelled[:1].islower() else spelled
    return rewritten_token(0, len(chunk), spelled) if " " in spelled and "\n" not in spelled else []
