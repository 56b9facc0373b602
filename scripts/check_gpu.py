"""Train a few steps and parse, on random weights of gemma-2-9b's and the default model's shapes. It needs no network.

    python scripts/check_gpu.py [--size 9b|tiny] [--formats F...] [--steps N] [--quantize]

Each of `heads`, `onepass` and `table` runs its paper recipe on the 9B's shape. `multilingual` runs the default model's
recipe on xlm-roberta-base's. All train separate LS, WX and UD adapters with Muon, and score them on a dev file.

The full size needs a GPU with 40 GB, or 24 GB with `--formats heads multilingual --quantize`, and 20 GB of disk in the
temporary folder. The text is made up. Random weights say nothing of accuracy, and in `table` little of speed.
"""

import argparse
import gc
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoModel, AutoModelForCausalLM, Gemma2Config, PreTrainedTokenizerFast, XLMRobertaConfig

from loraparse import Pipeline, parse_conllu
from loraparse.corpus.trees import find_fault
from loraparse.evaluation import gold_words
from loraparse.models.folder import ModelFolder
from loraparse.networks.devices import pick_device, pick_dtype, release_memory
from loraparse.training.recipe import load_recipe, override
from loraparse.training.run import train
from loraparse.views.tables import Table

RECIPES = {"heads": "paper-heads", "onepass": "paper-onepass", "table": "paper", "multilingual": "multilingual"}
GEMMA_SHAPES = {
    "9b": {"hidden_size": 3584, "intermediate_size": 14336, "num_hidden_layers": 42, "num_attention_heads": 16,
           "num_key_value_heads": 8, "head_dim": 256, "vocab_size": 256_000},
    "tiny": {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 4, "num_attention_heads": 2,
             "num_key_value_heads": 1, "head_dim": 32, "vocab_size": 1024},
}  # fmt: skip
ENCODER_SHAPES = {
    "9b": {"vocab_size": 250_002},  # the configuration's other defaults are xlm-roberta-base's
    "tiny": {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 8, "num_attention_heads": 2,
             "vocab_size": 1024},
}  # fmt: skip
SENTENCES = {"9b": {"train": 3000, "dev": 200}, "tiny": {"train": 10, "dev": 1}}
SYLLABLES = [consonant + vowel for consonant in "dklmnprstv" for vowel in "aeiou"]


def make_gemma(folder: Path, size: str) -> None:
    """Its tokenizer works as Gemma's does, with a token for each syllable."""
    pieces = [*(f"<0x{byte:02X}>" for byte in range(256)), "▁", *map(chr, range(0x21, 0x7F))]
    merges = [*((each[0], each[1]) for each in SYLLABLES), *(("▁", each) for each in SYLLABLES)]
    tokens = ["<pad>", "<eos>", "<bos>", *pieces, *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({token: row for row, token in enumerate(tokens)}, merges, byte_fallback=True))
    tokenizer.normalizer, tokenizer.decoder = normalizers.Replace(" ", "▁"), decoders.ByteFallback()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<bos>", eos_token="<eos>").save_pretrained(folder)
    with (device := pick_device()):
        model = AutoModelForCausalLM.from_config(Gemma2Config(**GEMMA_SHAPES[size]), dtype=pick_dtype(device))
    model.save_pretrained(folder)


def make_encoder(folder: Path, size: str) -> None:
    """Its tokenizer works as XLM-R's does, with a token for each syllable."""
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces = [*special.values(), "▁", *SYLLABLES, *(f"▁{each}" for each in SYLLABLES)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    AutoModel.from_config(XLMRobertaConfig(**ENCODER_SHAPES[size], max_position_embeddings=514)).save_pretrained(folder)


def make_treebank(sentences: int, seed: str) -> str:
    random, rows = Random(seed), []
    for _ in range(sentences):
        rows.append("# language = Esperanto")
        for number in range(1, random.randint(6, 30)):
            form = "".join(random.choices(SYLLABLES, k=random.choice([1, 1, 2])))
            tag, relation = random.choice(["NOUN", "VERB"]), "dep" if number > 1 else "root"
            rows.append(f"{number}\t{form}\t{form[:2]}\t{tag}\t{tag[0]}\tNumber=Sing\t{number - 1}\t{relation}\t_\t_")
        rows.append("")
    return "\n".join(rows) + "\n"


@dataclass
class Cost:
    seconds: float = 0
    peak_gb: float = 0


@contextmanager
def measured() -> Iterator[Cost]:
    """The block's time and peak memory: a CUDA GPU's, or else the process's resident memory, sampled in a thread."""
    cost, done, process = Cost(), threading.Event(), psutil.Process()
    resident = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.02):
            resident.append(process.memory_info().rss)

    if on_gpu := torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    threading.Thread(target=sample, daemon=True).start()
    start = time.perf_counter()
    try:
        yield cost
    finally:
        done.set()
    cost.seconds = time.perf_counter() - start
    cost.peak_gb = (torch.cuda.max_memory_allocated() if on_gpu else max(resident)) / 1e9


def count_base_models() -> int:
    """The full-size base models in memory, found by their embedding tables."""
    tables = (each for each in gc.get_objects() if issubclass(type(each), torch.nn.Embedding))
    return sum(table.num_embeddings >= ENCODER_SHAPES["9b"]["vocab_size"] for table in tables)


def check(name: str, folder: Path, arguments: argparse.Namespace) -> list[str]:
    make_base = make_encoder if name == "multilingual" else make_gemma
    if not (base := folder / make_base.__name__).exists():
        make_base(base, arguments.size)
    release_memory()
    settings = {"max_steps": arguments.steps, "batches_per_step": 1, "optimizer": "muon", "dev_words": 3000}
    settings |= {"quantize": arguments.quantize} | ({"batch_tokens": 256} if arguments.size == "tiny" else {})
    recipe = override(load_recipe(RECIPES[name]), treebanks=[str(folder / "data")], base_model=str(base), **settings)
    with measured() as training:
        train(recipe, folder / name, ["LS", "WX", "UD"])
    if not all(entry.dev for entry in ModelFolder.open(folder / name).manifest.tasks.values()):
        raise SystemExit(f"{name} has an adapter without dev scores.")
    pipeline = Pipeline.load(folder / name, engine="transformers")
    if count_base_models() > 1:
        raise SystemExit(f"{name} keeps a base model from training in memory.")
    gold = parse_conllu(make_treebank(SENTENCES[arguments.size]["dev"], "dev"))
    first = pipeline.parse(gold.sentences[0].text[:20])  # all three stages, which also warms up
    with measured() as parsing:
        parsed = pipeline.parse(gold_words(gold.sentences))
    if any(find_fault([word.head or 0 for word in each.words]) for each in (*first.sentences, *parsed.sentences)):
        raise SystemExit(f"{name} gave a broken tree.")
    rate = len(gold.words) / parsing.seconds
    return [name, f"{training.seconds:.0f}", f"{training.peak_gb:.1f}", f"{rate:,.0f}", f"{parsing.peak_gb:.1f}"]


def main(given: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", choices=GEMMA_SHAPES, default="9b")
    parser.add_argument("--formats", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--quantize", action="store_true", help="train on a base model in 4 bits")
    arguments = parser.parse_args(given)
    if arguments.size == "9b" and not torch.cuda.is_available():
        raise SystemExit("There is no CUDA GPU. On a CPU, use --size tiny.")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "data").mkdir()
        for split, count in SENTENCES[arguments.size].items():
            Path(scratch, "data", f"eo_check-ud-{split}.conllu").write_text(make_treebank(count, split), "utf-8")
        rows = [check(name, Path(scratch), arguments) for name in arguments.formats]
    columns = ["Format", "Training, with loading (s)", "Training peak (GB)", "UD's words/s", "Parsing peak (GB)"]
    print(Table(columns, rows).markdown())


if __name__ == "__main__":
    main()
