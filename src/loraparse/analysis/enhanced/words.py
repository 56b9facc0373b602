"""The few words that the rules must know by name, because no tag or feature sets them apart."""


def _sets(words: dict[str, str]) -> dict[str, frozenset[str]]:
    return {language: frozenset(listed.split()) for language, listed in words.items()}


_DUTCH_PREPOSITIONS = "aan achter bij binnen boven door in mee na naar om onder op over tegen toe tussen uit van voor"

RELATIVE_WORDS = _sets({
    "Danish": "der som hvor hvis hvilket hvilken hvilke",
    "Dutch": "die dat wie wat welke wiens waar " + " ".join(f"waar{word}" for word in _DUTCH_PREPOSITIONS.split()),
    "English": "who whom whose which that where when why whereby wherein",
    "Finnish": "joka jonka jota jossa josta johon jolla jolta jolle jotka joiden joita joissa joista joihin joilla",
    "French": "qui que qu' qu’ dont où lequel laquelle lesquels lesquelles",
    "German": "der die das den dem denen dessen deren welcher welche welches welchen welchem was wo",
    "Italian": "che cui quale quali dove",
    "Portuguese": "que quem qual quais cujo cuja cujos cujas onde",
    "Russian": "который которая которое которые которого которой которому которым котором которую которых которыми "
    "кто что где куда",
    "Spanish": "que quien quienes cual cuales cuyo cuya cuyos cuyas donde",
    "Swedish": "som vilken vilket vilka vars där dit",
})  # fmt: skip
"""Forms that are relative at the start of an `acl:relcl`, for models and treebanks that give no `PronType=Rel`."""

SUBJECT_CONTROL_VERBS = _sets({
    "Catalan": "prometre jurar",
    "Czech": "slíbit slibovat přislíbit",
    "Danish": "love",
    "Dutch": "beloven",
    "English": "promise promises promised promising vow swear strike",
    "Finnish": "luvata",
    "French": "promettre jurer sembler paraître",
    "German": "versprechen schwören drohen scheinen",
    "Italian": "promettere giurare sembrare parere",
    "Norwegian": "love",
    "Polish": "obiecać obiecywać",
    "Portuguese": "prometer jurar parecer",
    "Russian": "обещать пообещать казаться показаться",
    "Spanish": "prometer jurar parecer",
    "Swedish": "lova",
    "Ukrainian": "обіцяти пообіцяти",
})  # fmt: skip
"""Verbs whose subject controls their `xcomp` even when they have an object."""

ADVERBIAL_NOUNS = _sets({
    "Danish": "dag gang måde sted tid år",
    "English": "day minute moment month night place reason time way week year",
    "Norwegian": "dag gang måte sted tid år",
    "Spanish": "año día manera mes modo momento noche semana vez",
    "Swedish": "dag gång ställe sätt tid år",
})  # fmt: skip
"""The languages in which a relative clause without a pronoun may lack its object ("the book I read"), each with the
antecedents that are obliques of such a clause instead ("the day we met")."""
