"""The benchmark. Each measurement has a process of its own, and one core unless it says otherwise.

    python scripts/benchmark path/to/ud [--only SECTION...] [--spacy-python PYTHON] [--model M] [--words N]

systems   the default model beside spaCy, the starter and `table`: speed and accuracy from raw English text
ways      each way to call the model, in English, Russian and Chinese
cores     two cores beside one
commits   this checkout beside the commit that --against names
rules     how the text rules' time grows on long runs of each class of character
lemmas    what the dictionaries of lemmas cost in speed, start-up and memory
growth    start-up, and time and memory as the input grows, also when it is unlike text
variants  what quantization costs in accuracy, and whether a batch changes a sentence's analysis
server    32 clients that send single sentences, beside `parse_many`
endurance the server's memory and answers over 10,000 requests, some malformed or dropped

The text is that of test files, on which nothing is tuned. `variants` uses the held-back ends of dev files.
"""

import argparse
from pathlib import Path

import commits
import dictionaries
import growth
import rules
import serving
import systems
import variants
import ways

SECTIONS = {
    "systems": systems.run,
    "ways": ways.run,
    "cores": ways.cores,
    "commits": commits.run,
    "growth": growth.run,
    "rules": rules.run,
    "lemmas": dictionaries.run,
    "variants": variants.run,
    "server": serving.rate,
    "endurance": serving.endurance,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of UD treebanks")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--model", help="in place of the default")
    parser.add_argument("--words", type=int, default=10_000, help="in a long document")
    parser.add_argument("--runs", type=int, default=3, help="of `ways`, `cores`, `commits` and `lemmas`, for medians")
    parser.add_argument("--against", metavar="COMMIT", help="for `commits`")
    parser.add_argument("--characters", type=int, default=400_000, help="in the longest run of `rules`")
    parser.add_argument(
        "--runs-of", nargs="+", choices=rules.RUNS, metavar="CLASS", help="for `rules`; by default, all"
    )
    parser.add_argument("--systems", nargs="+", choices=systems.SYSTEMS, default=systems.USUAL)
    parser.add_argument(
        "--spacy-python", help="a Python that has spaCy's English pipelines; without it they are left out"
    )
    parser.add_argument("--gemma-shape", action="store_true", help="run the prompted formats at gemma-2-9b's size")
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name](arguments)


if __name__ == "__main__":
    main()
