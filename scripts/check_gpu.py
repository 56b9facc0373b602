"""Train a few steps and parse in each format, on random weights of gemma-2-9b's shape. It needs no network.

    python scripts/check_gpu.py [--size 9b|tiny] [--formats F...] [--steps N] [--quantize]

The full size needs a GPU with 40 GB, or 24 GB with `--formats heads --quantize`, and 20 GB of disk in the temporary
folder. The text is a made-up language. Random weights say nothing of accuracy, and in `table` little of speed.
"""

import argparse
import gc
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, normalizers
from transformers import AutoModelForCausalLM, Gemma2Config, PreTrainedTokenizerFast

from loraparse import Pipeline, parse_conllu
from loraparse.corpus.trees import find_fault
from loraparse.evaluation import gold_words
from loraparse.networks.devices import pick_device, pick_dtype
from loraparse.training.recipe import load_recipe
from loraparse.training.run import train
from loraparse.views.tables import Table

RECIPES = {"heads": "paper-heads", "onepass": "paper-onepass", "table": "paper"}
SHAPES = {
    "9b": {"hidden_size": 3584, "intermediate_size": 14336, "num_hidden_layers": 42, "num_attention_heads": 16,
           "num_key_value_heads": 8, "head_dim": 256, "vocab_size": 256_000},
    "tiny": {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2,
             "num_key_value_heads": 1, "head_dim": 32, "vocab_size": 1024},
}  # fmt: skip
SENTENCES = {"9b": (3000, 200), "tiny": (20, 2)}  # to train on, and to parse
SYLLABLES = [consonant + vowel for consonant in "dklmnprstv" for vowel in "aeiou"]


def make_base(folder: Path, size: str) -> None:
    """Its tokenizer works as Gemma's does, with a token for each syllable."""
    pieces = [*(f"<0x{byte:02X}>" for byte in range(256)), "▁", *map(chr, range(0x21, 0x7F))]
    merges = [*((each[0], each[1]) for each in SYLLABLES), *(("▁", each) for each in SYLLABLES)]
    tokens = ["<pad>", "<eos>", "<bos>", *pieces, *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({token: row for row, token in enumerate(tokens)}, merges, byte_fallback=True))
    tokenizer.normalizer, tokenizer.decoder = normalizers.Replace(" ", "▁"), decoders.ByteFallback()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<bos>", eos_token="<eos>").save_pretrained(folder)
    with (device := pick_device()):
        model = AutoModelForCausalLM.from_config(Gemma2Config(**SHAPES[size]), dtype=pick_dtype(device))
    model.save_pretrained(folder)


def make_treebank(sentences: int) -> str:
    random, rows = Random(0), []
    for _ in range(sentences):
        rows.append("# language = Esperanto")
        for number in range(1, random.randint(6, 30)):
            form = "".join(random.choices(SYLLABLES, k=random.choice([1, 1, 2])))
            tag, relation = random.choice(["NOUN", "VERB"]), "dep" if number > 1 else "root"
            rows.append(f"{number}\t{form}\t{form[:2]}\t{tag}\t{tag[0]}\tNumber=Sing\t{number - 1}\t{relation}\t_\t_")
        rows.append("")
    return "\n".join(rows) + "\n"


def measured(work: Callable[[], Any]) -> tuple[float, float, Any]:
    """The seconds, the peak memory in GB, and the result. Without a GPU, the peak is the whole process's so far."""
    gc.collect()
    if on_gpu := torch.cuda.is_available():
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    start = time.perf_counter()
    result = work()
    peak = torch.cuda.max_memory_allocated() if on_gpu else 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / 1e9, result


def check(name: str, folder: Path, arguments: argparse.Namespace) -> list[str]:
    training = {"max_steps": arguments.steps, "batches_per_step": 1, "quantize": arguments.quantize}
    training |= {"batch_tokens": 512} if arguments.size == "tiny" else {}
    changes = {"base_model": str(folder / "base"), "memory_gb": 0, "treebanks": [str(folder / "train.conllu")]}
    recipe = load_recipe(RECIPES[name]).changed(changes | {"training": training})
    training_seconds, training_peak, _ = measured(lambda: train(recipe, folder / name, ["LS+WX+UD"]))
    pipeline = Pipeline.load(folder / name, engine="transformers")
    gold = parse_conllu(make_treebank(SENTENCES[arguments.size][1]))
    first = pipeline.parse(gold.sentences[0].text[:20])  # all three stages, which also warms up
    seconds, peak, parsed = measured(lambda: pipeline.parse(gold_words(gold.sentences)))
    if any(find_fault([word.head or 0 for word in each.words]) for each in (*first.sentences, *parsed.sentences)):
        raise SystemExit(f"{name} gave a broken tree.")
    return [name, f"{training_seconds:.0f}", f"{training_peak:.1f}", f"{len(gold.words) / seconds:,.0f}", f"{peak:.1f}"]


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", choices=SHAPES, default="9b")
    parser.add_argument("--formats", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--quantize", action="store_true", help="train on a base model in 4 bits")
    arguments = parser.parse_args(given)
    if arguments.size == "9b" and not torch.cuda.is_available():
        raise SystemExit("There is no CUDA GPU. On a CPU, use --size tiny.")
    with tempfile.TemporaryDirectory() as scratch:
        make_base(Path(scratch, "base"), arguments.size)
        Path(scratch, "train.conllu").write_text(make_treebank(SENTENCES[arguments.size][0]), encoding="utf-8")
        rows = [check(name, Path(scratch), arguments) for name in arguments.formats]
    print(
        Table(
            ["Format", "Training, with loading (s)", "Its peak (GB)", "UD's words/s", "Its peak (GB)"], rows
        ).markdown()
    )


if __name__ == "__main__":
    main()
