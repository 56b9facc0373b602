"""Put gold answers through both formats, read them back, and report what does not survive.

    python tests/check_formats.py [--quick] TREEBANK...

Every file of each treebank is checked, or with --quick only its last: test, else dev. The labels come from the files
that are checked, so a loss is the format's own. The last column is the share of test words that `onepass` can
produce with the rules of the train file (else the dev file) alone.
"""

import sys

from oracle import lost_answers, rule_coverage

from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.treebank import Treebank
from loraparse.models.hub import fetch_base
from loraparse.training.recipe import load_recipe


def main(arguments: list[str]) -> None:
    paths = [argument for argument in arguments if argument != "--quick"]
    vocabulary = Vocabulary.load(fetch_base(load_recipe("starter").base_model, weights=False))
    print("treebank\tsentences\tlost\trule coverage")
    for treebank in map(Treebank.at, paths):
        splits = {split: treebank.sentences(split) for split in ("train", "dev", "test") if treebank.files(split)}
        checked = list(splits.values())[-1 if "--quick" in arguments else 0 :]
        sentences = [sentence for split in checked for sentence in split]
        lost = list(lost_answers(sentences, vocabulary))
        seen = splits.get("train") or splits["dev"]
        coverage = f"{rule_coverage(seen, splits['test'], vocabulary):.2f}" if "test" in splits else "-"
        print(treebank.name, len(sentences), len(lost), coverage, sep="\t", flush=True)
        for loss in lost:
            print(f"  {loss}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
