"""Score the bundled English and French rules against gold dependencies.

    python scripts/constituency_conversion.py $LORAPARSE_CORPORA [--development]

The rules were written from the development parts: every other GUM document in the order of their names, starting with
the first, and the Sequoia sentences in UD's train file. `--development` leaves the other parts unscored.
"""

import argparse
from functools import cache
from pathlib import Path

from loraparse.constituency.conversion import Converter
from loraparse.constituency.grammar import GRAMMARS
from loraparse.constituency.reading import read_trees
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.treebank import Treebank
from loraparse.scoring.metrics import Comparison, figures


def forms(sentence):
    return tuple(word.text for word in sentence.words)


@cache
def convert(rules, *paths):
    converter = Converter(GRAMMARS.load(rules))
    return [converter.convert(tree) for path in paths for tree in read_trees(path)]


def pair_up(rules, paths, gold):
    """Pair each gold sentence with the converted tree that has the same words. Also returns the number of gold ones."""
    converted = {forms(found): found for found in convert(rules, *paths)}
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
