"""Say how far vLLM agrees with transformers on one model.

    python scripts/engine_agreement.py MODEL TREEBANK [--limit N] [--split dev|test] [--dtype D]

transformers parses the treebank's raw text, and its output serves as gold. vLLM is then scored against that, with each
stage given the input that transformers had, so 100 means that the engines gave the same answers.
"""

import argparse
import json

from loraparse import Pipeline
from loraparse.corpus.rawtext import as_raw_text
from loraparse.corpus.treebank import Treebank
from loraparse.training.stage_scores import score_stages


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("treebank")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--dtype", choices=["auto", "float32", "bfloat16"], default="auto")
    arguments = parser.parse_args(given)
    text = as_raw_text(Treebank.at(arguments.treebank).sentences(arguments.split)[: arguments.limit]).text
    pipeline = Pipeline.load(arguments.model, engine="transformers", dtype=arguments.dtype)
    reference = pipeline.parse(text)
    pipeline.close()
    pipeline = Pipeline.load(arguments.model, engine="vllm", dtype=arguments.dtype)
    agreement = score_stages({"LS": pipeline.ls, "WX": pipeline.wx, "UD": pipeline.ud}, reference.sentences)
    pipeline.close()
    print(json.dumps({"words": len(reference.words), "agreement": agreement}))


if __name__ == "__main__":
    main()
