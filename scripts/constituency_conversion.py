"""Score the bundled English and French rules against gold dependencies.

    python scripts/constituency_conversion.py $LORAPARSE_CORPORA [--development]

The rules were written from the development parts: every other GUM document in the order of their names, starting with
the first, and the Sequoia sentences in UD's train file. `--development` leaves the other parts unscored.
"""

import argparse
from pathlib import Path

from loraparse.constituency.conversion import Converter
from loraparse.constituency.grammar import GRAMMARS
from loraparse.constituency.reading import read_trees
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.treebank import Treebank
from loraparse.scoring.metrics import Comparison, figures


def forms(sentence):
    return tuple(word.text for word in sentence.words)


def pair_up(rules, paths, gold):
    """The gold sentences whose words are those of a tree, each with that tree's conversion."""
    converter = Converter(GRAMMARS.load(rules))
    converted = {forms(found): found for path in paths for found in map(converter.convert, read_trees(path))}
    return [(sentence, converted[forms(sentence)]) for sentence in gold if forms(sentence) in converted], len(gold)


def parts(corpora, development):
    gum, sequoia = corpora / "constituency/gum", corpora / "constituency/sequoia/sequoia-corpus+fct.mrg_strict"
    documents = sorted(gum.glob("const/*.ptb"))
    for name, paths in [("GUM, development", documents[::2]), ("GUM, held out", documents[1::2])][: 2 - development]:
        gold = [sentence for path in paths for sentence in read_conllu(gum / f"dep/{path.stem}.conllu").sentences]
        yield name, *pair_up("english", paths, gold)
    ud = Treebank.at(corpora / "ud/UD_French-Sequoia")
    for name, splits in [("Sequoia, development", ["train"]), ("Sequoia, held out", ["dev", "test"])][
        : 2 - development
    ]:
        yield name, *pair_up("french", [sequoia], [sentence for split in splits for sentence in ud.sentences(split)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    for name, pairs, total in parts(arguments.corpora, arguments.development):
        gold, system = map(list, zip(*pairs, strict=True))
        scores = figures(Comparison(gold, system).counts())
        shown = ", ".join(f"{metric} {scores[metric]:.2f}" for metric in ("UPOS", "UAS", "LAS"))
        print(f"{name}: {len(pairs)} of {total} sentences, {sum(len(s.words) for s in gold)} words: {shown}")


if __name__ == "__main__":
    main()
