"""Give the share of a model's sentences that the official validator refuses at level 5, and the reasons.

    python scripts/check_guidelines.py path/to/ud [TREEBANK...] [--model MODEL] [--split dev] [--limit SENTENCES]

Each treebank's raw text is parsed with its language stated. The validator is `udtools`, from the `test` extra.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from udtools import Validator

from loraparse import Pipeline
from loraparse.corpus.document import Document
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.treebank import Treebank
from loraparse.views.tables import Table

TREEBANKS = ("English-EWT", "German-GSD", "French-GSD", "Spanish-GSD", "Russian-GSD", "Finnish-TDT")


def errors(document: Document, language_code: str) -> list[tuple[str, str]]:
    """The sentence's id and the test's name, for each error."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "parsed.conllu")
        path.write_bytes(document.to_conllu().encode())
        state = Validator(lang=language_code, level=5, output=None, max_store=0).validate_files([str(path)])
    return [(incident.sentid, incident.testid) for incident in state.error_tracker if incident.is_error()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("treebanks", nargs="*", default=[f"UD_{name}" for name in TREEBANKS])
    parser.add_argument("--model")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    pipeline, rows = Pipeline.load(arguments.model), []
    for name in arguments.treebanks:
        treebank = Treebank.at(arguments.data / name)
        text = as_raw_text(treebank.sentences(arguments.split)[: arguments.limit]).text
        document = pipeline.parse(text, language=treebank.language)
        found = errors(document, treebank.files(arguments.split)[0].name.partition("_")[0])
        share = len({sentence for sentence, _ in found}) / len(document.sentences)
        reasons = ", ".join(f"{test} {count}" for test, count in Counter(test for _, test in found).most_common())
        rows.append([name.removeprefix("UD_"), str(len(document.sentences)), f"{share:.1%}", reasons])
    print(Table(["Treebank", "Sentences", "Refused", "Errors"], rows).markdown())


if __name__ == "__main__":
    main()
