"""How many everyday verbs get a lemma that does not exist, as judged by Hunspell, which the product does not use.

    apt install hunspell hunspell-{de-de,es,fr,it,pt-pt,pt-br,nl,sv,ru,pl,cs}
    python scripts/check_lemmas.py path/to/tatoeba [--model MODEL] [--sentences N] [--list]

The folder has a file of sentences for each language, such as `deu.txt`. Only verbs whose form Hunspell knows count.
"""

import argparse
import subprocess
from pathlib import Path
from statistics import fmean

from loraparse import Pipeline, from_sentences
from loraparse.views.tables import Table

DICTIONARIES = {
    "deu": "de_DE", "spa": "es_ES", "fra": "fr_FR", "ita": "it_IT", "por": "pt_PT,pt_BR", "nld": "nl_NL",
    "swe": "sv_SE", "rus": "ru_RU", "pol": "pl_PL", "ces": "cs_CZ",
}  # fmt: skip


def unknown(words: list[str], dictionary: str) -> set[str]:
    command = ["hunspell", "-d", dictionary, "-i", "utf-8", "-L"]  # -L prints the lines that have an unknown word
    return set(
        subprocess.run(
            command, input="\n".join(words) + "\n", capture_output=True, encoding="utf-8", check=True
        ).stdout.split()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--list", action="store_true", help="print each invented lemma")
    arguments = parser.parse_args()
    pipeline, rows, shares = Pipeline.load(arguments.model), [], []
    for code, dictionary in DICTIONARIES.items():
        lines = (arguments.data / f"{code}.txt").read_text("utf-8").splitlines()[: arguments.sentences]
        document = pipeline.parse(from_sentences(lines), language=code)
        # Dutch lemmas mark a verb's particle, as in `op_bellen`.
        verbs = [(word.text, (word.lemma or "").rpartition("_")[2]) for word in document if word.upos == "VERB"]
        strange = unknown([word for pair in verbs for word in pair], dictionary)
        verbs = [(form, lemma) for form, lemma in verbs if form not in strange]
        invented = [f"{form}→{lemma}" for form, lemma in verbs if lemma in strange]
        shares.append(len(invented) / len(verbs))
        rows.append([document.sentences[0].language or code, f"{len(verbs):,}", f"{shares[-1]:.1%}"])
        if arguments.list:
            print(code, *invented)
    print(Table(["Language", "Verbs", "Invented lemmas"], [*rows, ["Mean", "", f"{fmean(shares):.1%}"]]).markdown())


if __name__ == "__main__":
    main()
