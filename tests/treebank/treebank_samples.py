"""What the treebank tests share. The sentences here are model-labelled."""

import pytest
from udtools import Validator

from loraparse.cli import main
from loraparse.corpus.conllu import parse_conllu
from loraparse.corpus.document import Document

_VALIDATOR = Validator(lang="ud", level=2, output=None)


def table(text):
    """CoNLL-U from rows whose columns are separated by spaces."""
    lines = (line.strip() for line in text.strip().splitlines())
    return "".join((line if line.startswith("#") else "\t".join(line.split())) + "\n" for line in lines) + "\n"


PORTUGUESE = table("""
    # newdoc id = a
    # sent_id = 1
    # parallel_id = test/1/alt1
    # text = Não deu-lhe a INFORMAÇÃO pelo Coelho.
    # text_en = He did not give her the information through Coelho.
    1    Não        não        ADV   _ _ 2 advmod _ _
    2-3  deu-lhe    _          _     _ _ _ _      _ _
    2    deu        dar        VERB  _ Mood=Ind|Tense=Past 0 root _ _
    3    lhe        ele        PRON  _ _ 2 iobj   _ _
    4    a          o          DET   _ _ 5 det    _ _
    5    INFORMAÇÃO informação NOUN  _ Number=Sing 2 obj _ Gloss=information|Translit=informacao
    6-7  pelo       _          _     _ _ _ _      _ _
    6    por        por        ADP   _ _ 8 case   _ _
    7    o          o          DET   _ _ 8 det    _ _
    8    Coelho     Coelho     PROPN _ Number=Sing 2 obl _ SpaceAfter=No
    9    .          .          PUNCT _ _ 2 punct  _ SpaceAfter=No

    # sent_id = 2
    # parallel_id = test/1/alt2
    # text = Filhos vestem-se
    1    Filhos   filho NOUN _ Number=Plur 2 nsubj _ _
    2-3  vestem-se _     _    _ _ _ _ _ _
    2    vestem   vestir VERB _ Mood=Ind|Tense=Pres 0 root _ _
    3    se       se    PRON _ Reflex=Yes 2 obj _ _

    # newpar
    # sent_id = 3
    # text = Chove
    1    Chove chover VERB _ _ 0 root _ SpaceAfter=No
""")
ENHANCED = table("""
    # sent_id = 1
    # text = Se lava en casa
    1   Se   él    PRON _ Reflex=Yes 2 obj  2:iobj|2:obj     _
    2   lava lavar VERB _ _          0 root 0:root           _
    2.1 lava lavar VERB _ _          _ _    2:conj:y         _
    3   en   en    ADP  _ _          4 case 4:case           _
    4   casa casa  NOUN _ _          2 obl  2:obl:a|2:obl:en _
""")


def sentences(text):
    return parse_conllu(text).sentences


def as_text(found):
    return Document("", found).to_conllu()


def errors_in(path, found=None):
    """The official validator's errors at level 2, in the file or in the sentences once they are written to it."""
    if found is not None:
        path.write_text(as_text(found), encoding="utf-8")
    return [each.testid for each in _VALIDATOR.validate_files([str(path)]).error_tracker if each.is_error()]


def run(capsys, *arguments):
    """The exit status, standard output and standard error of `loraparse treebank ...`."""
    with pytest.raises(SystemExit) as ended:
        main(["treebank", *map(str, arguments)])
    return ended.value.code, *capsys.readouterr()
