"""A made-up language with a small grammar, and miniature networks that learn it in seconds."""

from random import Random

import pytest

from loraparse.baselines.recipe import load_baseline_recipe
from loraparse.baselines.training import train
from loraparse.cli import main

WORDS = {
    "DET": ["le", "un"],
    "ADJ": ["bluish", "reddish", "tallish"],
    "NOUN": ["kato", "hundo", "birdo", "domo", "arbo"],
    "VERB": ["vidas", "amas", "trovas"],
    "ADP": ["en", "sur"],
    "PUNCT": ["."],
}
SMALL = {
    "bilstm": {
        "word_size": 16,
        "character_size": 8,
        "spelling_size": 8,
        "tag_size": 8,
        "hidden_size": 24,
        "dropout": 0,
    },
    "training": {"max_steps": 120, "batch_words": 80, "learning_rate": 0.03, "dev_every": 60},
}


def make_sentence(random):
    rows = []

    def add(tag, relation):
        rows.append({"id": len(rows) + 1, "form": random.choice(WORDS[tag]), "tag": tag, "relation": relation})
        return rows[-1]

    def phrase(relation):
        before = [add("ADP", "case")] if relation.startswith("obl") else []
        before += [add(tag, name) for tag, name in (("DET", "det"), ("ADJ", "amod")) if random.random() < 0.5]
        noun = add("NOUN", relation)
        for row in before:
            row["head"] = noun["id"]
        return noun

    subject, verb = phrase("nsubj"), add("VERB", "root")
    others = [phrase(relation) for relation in ("obj", "obl:arg") if random.random() < 0.6]
    for row in (subject, *others, add("PUNCT", "punct")):
        row["head"] = verb["id"]
    verb["head"] = 0
    return "".join("{id}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n".format(**row) for row in rows) + "\n"


@pytest.fixture(scope="session")
def make_toy(tmp_path_factory):
    def make(name="UD_Esperanto-Toy", seed=0, **sizes):
        folder, random = tmp_path_factory.mktemp("toy") / name, Random(seed)
        folder.mkdir()
        for split, size in (sizes or {"train": 100, "dev": 20, "test": 30}).items():
            (folder / f"eo_toy-ud-{split}.conllu").write_text("".join(make_sentence(random) for _ in range(size)))
        return folder

    return make


@pytest.fixture(scope="session")
def toy(make_toy):
    return make_toy()


@pytest.fixture(scope="session")
def small():
    return load_baseline_recipe("bilstm").changed(SMALL)


@pytest.fixture(scope="session")
def toy_baseline(small, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    train(small.about([str(toy)]), folder, device="cpu")
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random BERT with room for 40 tokens, which spells words letter by letter."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz."
    stems = [word[:3] for words in WORDS.values() for word in words if len(word) > 1]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *stems, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=44, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture
def command(capsys):
    """Runs `loraparse`, checks its exit status, and returns what it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run
