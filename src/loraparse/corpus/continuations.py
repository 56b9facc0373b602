"""Places where a sentence goes on whatever a model says, such as after a title, and the few where it must end."""

from collections.abc import Iterator, Sequence

import regex

from loraparse.corpus.text import Piece, piece_at

# Abbreviations that stand before a name, and that are no word with which a sentence ends in any language that we know.
_TITLES = (
    "Mr Mrs Ms Messrs Dr Dra Drs Dres Prof prof Profa Profª Rev Hon Sgt Lt Capt Gov Sra Srta Sres Sras Dña Avda Av Lic "
    "Mme Mlle Mgr MM Sig Sigg sigg Dott dott Avv avv Ing Arch Dhr dhr Mevr mevr Mw Hr Frl Hrn Doç Yrd Sn inż mgr MUDr "
    "JUDr PhDr RNDr dott\\.ssa Sr ul проф акад тов ул вул Dl Dna"
)
_TITLE = rf"(?<=(?<![\w.'’-])(?:{_TITLES.replace(' ', '|')})\.)\s*(?=\p{{Lu}})"
_ARTICLED_TITLE = (
    r"(?<=\b(?:[Ii]l|al|dal|del|col) sig\.)\s*(?=\p{Lu})"  # alone, "sig" ends Danish and Swedish sentences
)
_ET_AL = r"(?<=\bet al\.)\s*(?=[^\p{Lu}\s])"
# A speech tag starts with a small letter in most languages. In English it may start with the speaker's name.
_QUOTE = "[\"”»«“'’]"
_SAYS = "asked|said|replied|answered|shouted|cried|whispered|called|yelled|exclaimed|wondered|added|demanded|asks|says"
_ENGLISH_TAG = rf"(?:\p{{Lu}}[\p{{L}}.]{{0,20}} ){{1,3}}(?:{_SAYS})(?: \p{{Ll}}{{2,16}}ly)?[.,]"
_SPEECH_TAG = (
    rf"(?<=[?!…])(?:\s?{_QUOTE}{{1,2}},?\s{{0,3}}(?:[—–-]\s{{0,3}})?(?=\p{{Ll}})"
    rf"|\s{{0,3}}[—–]\s{{0,3}}(?=\p{{Ll}})|{_QUOTE}\s{{1,3}}(?={_ENGLISH_TAG}))"
)
_GOES_ON = regex.compile(rf"\.(?:{_TITLE}|{_ARTICLED_TITLE}|{_ET_AL})|[?!…]{_SPEECH_TAG}")
_QUOTATION = regex.compile(r"「[^「」]{1,300}+」\s*+(?=[とっをがのはにもで])")
_ANSWER = regex.compile(r"No\.(?<=(?:^|[.?!]\s)No\.)\s+(?=\p{Lu}\p{Ll})")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}](?<=\S.)")


def certain_starts(text: str, pieces: Sequence[Piece]) -> list[int]:
    """The indexes of the pieces that follow the answer "No.", which abbreviates "number" only before one."""
    start, end = pieces[0].start, pieces[-1].end
    return [piece_at(pieces, start + match.end()) for match in _ANSWER.finditer(text[start:end])]


def continuations(text: str, pieces: Sequence[Piece]) -> Iterator[int]:
    """The indexes of the pieces at which no sentence may start."""
    start, end = pieces[0].start, pieces[-1].end
    for pattern in (_GOES_ON, _QUOTATION):
        for match in pattern.finditer(text, start, end):
            first = piece_at(pieces, match.start() + 1)
            yield from range(first - (pattern is _GOES_ON), piece_at(pieces, match.end()) + 1)
    # A bracket or quotation mark closes the text that it touches.
    yield from (piece_at(pieces, match.start()) for match in _CLOSING.finditer(text, start, end))
