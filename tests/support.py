"""Miniature models, and the official tools as judges."""

import io
import itertools
import os
import string
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import regex
from udtools import Validator, udeval

DATA = Path(__file__).parent / "data"
TREEBANKS = [DATA / f"UD_{language}-Tiny" for language in ("English", "French", "Japanese")]
ENGLISH = TREEBANKS[0] / "en_tiny-ud-train.conllu"
COMMAND = [sys.executable, "-m", "loraparse"]
SPANISH = DATA / "UD_Spanish-Tiny" / "es_tiny-ud-train.conllu"
SHALLOW = {"LS": {"layers": 1}, "WX": {"spaced_layers": 0}, "UD": {"word_layers": 1}}
OFFICIAL = {"SENT": "Sentences", "WORD": "Words", "FEATS": "UFeats", "LEMMA": "Lemmas"}
OFFICIAL |= {name: name for name in ("XPOS", "UPOS", "UAS", "LAS", "MLAS", "BLEX")}


def make_tokenizer(style):
    """Byte-level BPE as SmolLM2 has, or SentencePiece with byte fallback and a BOS as Gemma has."""
    from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    space = "Ġ" if style == "llama" else "▁"
    if style == "llama":
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    else:
        alphabet = [*(f"<0x{byte:02X}>" for byte in range(256)), space, "é", "雨", *map(chr, range(0x21, 0x7F))]
    pairs = list(itertools.product(string.ascii_letters, string.ascii_lowercase))
    merges = [*pairs, *((space, a + b) for a, b in pairs[:700])]
    tokens = ["<pad>", "<eos>", "<bos>", *alphabet, *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({t: i for i, t in enumerate(tokens)}, merges, byte_fallback=style == "gemma"))
    if style == "llama":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
    else:
        tokenizer.normalizer = normalizers.Replace(" ", space)
        tokenizer.decoder = decoders.Sequence([decoders.Replace(space, " "), decoders.ByteFallback(), decoders.Fuse()])
    bos = "<bos>" if style == "gemma" else "<eos>"
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<eos>", pad_token="<pad>", bos_token=bos)


def make_encoder(folder):
    """XLM-R in miniature. Its tokenizer knows only ASCII letters, and it has room for few positions."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import AutoModel, PreTrainedTokenizerFast, XLMRobertaConfig

    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces = [*special.values(), "▁", *string.ascii_letters, *(f"▁{letter}" for letter in string.ascii_letters), "."]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = XLMRobertaConfig(**shape, vocab_size=len(pieces), max_position_embeddings=52, initializer_range=0.2)
    AutoModel.from_config(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    return folder


def make_base(folder, style):
    if style == "encoder":
        return make_encoder(folder)
    import torch
    from transformers import AutoModelForCausalLM, Gemma2Config, LlamaConfig

    tokenizer = make_tokenizer(style)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 32}
    shape |= {"num_attention_heads": 2, "num_key_value_heads": 1, "vocab_size": len(tokenizer)}
    shape |= {"initializer_range": 0.2, "max_position_embeddings": 8192, "eos_token_id": 1, "bos_token_id": 2}
    caps = {"attn_logit_softcapping": 5.0, "final_logit_softcapping": 10.0, "query_pre_attn_scalar": 32}
    config = LlamaConfig(**shape) if style == "llama" else Gemma2Config(**shape, **caps, sliding_window=96)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_recipe(base, format_name="onepass", treebanks=TREEBANKS, limits=None, **training):
    from loraparse.training.recipe import Recipe

    return Recipe.checked(
        {
            "base_model": str(base),
            "format": format_name,
            "treebanks": [str(path) for path in treebanks],
            "limits": limits or {},
            "training": {"dtype": "float32", "dropout": 0, "learning_rate": 0.01, **training},
        }
    )


def make_random_heads(folder, recipe):
    import torch
    from safetensors import safe_open
    from safetensors.torch import load_file, save_file

    from loraparse.training.run import train

    train(recipe.changed({"training": {"max_steps": 1}, "treebanks": [*recipe.treebanks, str(SPANISH.parent)]}), folder)
    torch.manual_seed(0)
    for path in sorted(folder.glob("*/*.safetensors")):
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
        save_file(
            {k: torch.randn_like(v) / max(v.shape[-1], 4) ** 0.5 for k, v in load_file(path).items()}, path, metadata
        )
    return folder


def make_random_model(folder, recipe):
    """A model folder whose adapters are noise."""
    if recipe.format == "heads":
        return make_random_heads(folder, recipe)
    import torch
    from peft import LoraConfig, get_peft_model

    from loraparse.models.folder import add_tasks
    from loraparse.networks.loading import load_base
    from loraparse.networks.lora import save_adapter
    from loraparse.training.plan import make_plan

    for seed, task in enumerate(("LS", "WX", "UD")):
        plan = make_plan(recipe, task)
        torch.manual_seed(seed)
        config = LoraConfig(r=2 + seed, target_modules=["q_proj", "v_proj", "down_proj"], init_lora_weights=False)
        network = get_peft_model(load_base(Path(recipe.base_model.name), torch.float32), config)
        with tempfile.TemporaryDirectory() as scratch:
            save_adapter(network, "default", Path(scratch), recipe.base_model.name)
            add_tasks(folder, plan.base_model, plan.entries, {task: Path(scratch)})
    return folder


def run(*arguments, command=COMMAND, **options):
    """The command line, in a process of its own."""
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def violations(conllu, level=2):
    """What the official validator finds."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "checked.conllu")
        path.write_bytes(conllu.encode())
        state = Validator(lang="ud", level=level, output=None).validate_files([os.fspath(path)])
    return [f"{incident.testid}: {incident.message}" for incident in state.error_tracker if incident.is_error()]


def official_scores(gold, system):
    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "text", {}) for text in (gold, system)))
    return {metric: 100 * scores[name].f1 for metric, name in OFFICIAL.items()}


def analysis(document):
    return [[(w.text, w.upos, w.xpos, w.head, w.deprel, w.lemma, w.feats) for w in s.words] for s in document.sentences]


def assert_guarantees(document, text):
    assert document.text == text
    position = 0
    for sentence in document.sentences:
        assert sentence.text == text[sentence.start_char : sentence.end_char]
        for token in sentence.tokens:
            assert position <= token.start_char < token.end_char
            assert token.text == text[token.start_char : token.end_char]
            assert _unseen(text[position : token.start_char])
            position = token.end_char
        words = sentence.words
        assert [word.deprel == "root" for word in words] == [word.head == 0 for word in words]
        assert sum(word.head == 0 for word in words) == 1
        assert all(0 <= word.confidence <= 1 for word in words)
    assert _unseen(text[position:])
    assert violations(document.to_conllu()) == []


def _unseen(gap):
    """Whether it is all white space and invisible characters."""
    return all(unicodedata.category(c) in ("Zs", "Zl", "Zp", "Cc", "Cf") for c in gap)


def grapheme_edges(text):
    return {0, *(match.end() for match in regex.finditer(r"\X", text))}
