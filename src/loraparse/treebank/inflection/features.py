"""Mapping UD tags and features to UniMorph tags, and those to the nearest paradigm cell that a table has."""

from collections.abc import Sequence

from loraparse.corpus.document import Word
from loraparse.treebank.editing import features
from loraparse.treebank.inflection.unimorph import Cell, parse_cell

_PARTS_OF_SPEECH = {
    "NOUN": "N", "VERB": "V", "ADJ": "ADJ", "ADV": "ADV", "PROPN": "PROPN", "PRON": "PRO", "DET": "DET", "NUM": "NUM",
    "AUX": "AUX", "ADP": "ADP", "CCONJ": "CONJ", "SCONJ": "COMP", "PART": "PART", "INTJ": "INTJ",
}  # fmt: skip

# A conflict in an earlier feature outweighs those in later ones. Each feature's first value is the unmarked one.
_FEATURES = {
    "VerbForm": {"Fin": "FIN", "Inf": "NFIN", "Part": "V.PTCP", "Conv": "V.CVB", "Sup": "V.CVB", "Ger": "V.MSDR",
                 "Vnoun": "V.MSDR"},
    "Tense": {"Pres": "PRS", "Past": "PST", "Fut": "FUT", "Imp": "PST", "Pqp": "PST"},
    "Mood": {"Ind": "IND", "Imp": "IMP", "Sub": "SBJV", "Cnd": "COND", "Pot": "POT", "Opt": "OPT", "Qot": "QUOT",
             "Nec": "OBLIG", "Jus": "IMP"},
    "Number": {"Sing": "SG", "Plur": "PL", "Dual": "DU", "Ptan": "PL", "Coll": "SG", "Pauc": "PAUC"},
    "Case": {"Nom": "NOM", "Acc": "ACC", "Gen": "GEN", "Dat": "DAT", "Ins": "INS", "Loc": "LOC", "Voc": "VOC",
             "Abl": "ABL", "Par": "PRT", "Ess": "FRML", "Tra": "TRANS", "Com": "COM", "Abe": "PRIV", "Ter": "TERM",
             "Ine": "IN+ESS", "Ill": "IN+ALL", "Ela": "IN+ABL", "Ade": "AT+ESS", "All": "AT+ALL", "Sup": "ON+ESS",
             "Sbl": "ON+ALL", "Del": "ON+ABL", "Erg": "ERG", "Abs": "ABS", "Ben": "BEN"},
    "Person": {"3": "3", "1": "1", "2": "2"},
    "Definite": {"Ind": "INDF", "Def": "DEF"},
    "Degree": {"Cmp": "CMPR", "Sup": "SPRL"},
    "Gender": {"Masc": "MASC", "Fem": "FEM", "Neut": "NEUT", "Com": "MASC/FEM"},
    "Voice": {"Act": "ACT", "Pass": "PASS", "Mid": "MID"},
    "Aspect": {"Imp": "IPFV", "Perf": "PFV", "Prog": "PROG", "Hab": "HAB", "Iter": "ITER"},
    "Polarity": {"Pos": "POS", "Neg": "NEG"},
    "Animacy": {"Inan": "INAN", "Anim": "ANIM", "Hum": "HUM"},
}  # fmt: skip
_UNMARKED = {next(iter(values.values())) for name, values in _FEATURES.items() if name != "Degree"}
_DIMENSIONS = [{part for tag in values.values() for part in tag.split("/")} for values in _FEATURES.values()]
_SPELLINGS = {"INST": "INS", "V.PTCP.PRS": "V.PTCP/PRS", "V.PTCP.PST": "V.PTCP/PST"}  # as older tables spell them


def to_unimorph(word: Word) -> Cell | None:
    """The word's UniMorph tags, or `None` if UniMorph lacks its part of speech. `Case=Acc,Nom` gives `ACC/NOM`."""
    if word.upos not in _PARTS_OF_SPEECH:
        return None
    tags = [_PARTS_OF_SPEECH[word.upos]]
    for name, values in features(word).items():
        known = _FEATURES.get(name, {})
        tags.append("/".join(known[value] for value in values if value in known))
    return parse_cell(";".join(tags))


def nearest_cell(wanted: Cell, cells: Sequence[Cell]) -> Cell | None:
    """The cell of the same part of speech that is most like `wanted`, or `None` if there is none.

    Two languages seldom mark the same features, and an inflector knows only its table's cells. Cells are ranked by the
    fewest conflicting features, then the most shared tags, then the fewest marked tags that `wanted` lacks, then their
    order in `cells`.
    """
    tags = _values(wanted)
    if "V.PTCP" in tags and not tags & {"PRS", "FUT"}:
        tags.add("PST")  # in treebanks, a participle without a tense is usually the past participle
    parts_of_speech = tags & set(_PARTS_OF_SPEECH.values())

    def distance(cell: Cell) -> tuple[list[bool], int, int]:
        offered = _values(cell)
        clashes = [bool(tags & each and offered & each and not tags & offered & each) for each in _DIMENSIONS]
        return clashes, -len(tags & offered), len(offered - tags - _UNMARKED)

    return min((cell for cell in cells if _values(cell) & parts_of_speech), key=distance, default=None)


def _values(cell: Cell) -> set[str]:
    """A cell's tags with alternatives split (`ACC/NOM`), plus the tags that they imply (`V.PTCP` implies `V`)."""
    values = {value for tag in cell for value in _SPELLINGS.get(tag, tag).split("/")}
    if any(value.startswith("V.") for value in values):
        values.add("V")
    if "V" in values and not values & _DIMENSIONS[0]:
        values.add("FIN")
    return values
