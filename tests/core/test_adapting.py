"""What the default model's recipe needs of training, and continuing a model without harming it."""

import shutil
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import ENGLISH, SPANISH, TREEBANKS, analysis, assert_guarantees, tiny_recipe

from loraparse import LoraparseError, Pipeline, from_tokens, read_conllu
from loraparse.analysis import clauses, gold, imperatives, lemmas, spelling, splitting
from loraparse.analysis.tables import Tables
from loraparse.models.folder import ModelFolder
from loraparse.training.entries import TreebankEntry
from loraparse.training.recipe import override
from loraparse.training.run import train
from loraparse.training.sources import Source


def load(folder):
    return Pipeline.load(folder, engine="transformers", dtype="float32")


@pytest.fixture(scope="module")
def adapted(random_model, base, tmp_path_factory):
    """The parent, and the folder that continues it on one Spanish sentence from a file of another name."""
    parent, folder = random_model("encoder", "heads"), tmp_path_factory.mktemp("adapted")
    (folder / "mine.conllu").write_text(SPANISH.read_text("utf-8").split("\n\n")[2] + "\n\n", "utf-8")
    recipe = tiny_recipe(base("encoder"), treebanks=[folder / "mine.conllu"], max_steps=3, full_rate_words=0)
    train(override(recipe, continue_from=str(parent), language="es"), folder / "model")
    return parent, folder / "model"


def test_other_languages_are_parsed_exactly_as_before(adapted):
    before, after = map(load, adapted)
    texts = ["She doesn't like rain.", "Il parle du café.", "雨が降る。"]
    for text, language in zip(texts, ("en", "fr", "ja"), strict=True):
        assert after.parse(text, language=language) == before.parse(text, language=language)
    spanish = from_tokens([["Ana", "compra", "libros"]])
    assert after.parse(spanish, language="es") != before.parse(spanish, language="es")


def test_new_data_adds_to_its_languages_labels_and_rules(adapted):
    before, after = (ModelFolder.open(path) for path in adapted)
    assert after.manifest.tasks["LS"].inherited
    for task in ("WX", "UD"):
        old, new = (folder.manifest.tasks[task] for folder in (before, after))
        assert (new.spec.defaults, new.spec.treebanks) == (old.spec.defaults, old.spec.treebanks)
        assert set(Tables.read(before.adapters[old.adapter])) <= set(Tables.read(after.adapters[new.adapter]))


def test_continuing_again_reports_the_change_and_keeps_no_needless_adapter(adapted, cli, tmp_path):
    options = ["--recipe", "small", "--task", "UD", "--max-steps", 1, "--treebank", SPANISH, "--output", tmp_path]
    result = cli("train", "--continue-from", adapted[1], *options)
    assert "UD before and after, on its own training sentences, for lack of a dev file: UPOS" in result.err
    assert [entry.only_languages for entry in ModelFolder.open(tmp_path).manifest.tasks["UD"].chain] == [
        ["Spanish"],
        [],
    ]
    assert analysis(load(tmp_path).parse("It rains.", language="en")) == analysis(
        load(adapted[0]).parse("It rains.", language="en")
    )


def test_ls_learns_from_plain_text_and_reads_deeply_only_in_doubt(base, tmp_path):
    (tmp_path / "tatoeba").mkdir()
    (tmp_path / "tatoeba/eus.txt").write_text("Kaixo zer moduz.\nOso ondo nago.\nBihar arte.\n" * 4)
    recipe = tiny_recipe(
        base("encoder"), "heads", [ENGLISH, "tatoeba/eus"], first_layers=0, epochs=40, batch_tokens=200
    )
    train(recipe.changed({"training": {"learning_rate": 0.003}}), tmp_path / "model", ["LS"], data=tmp_path)
    pipeline, heads = load(tmp_path / "model"), []
    read = pipeline.ls.engine.read
    pipeline.ls.engine.read = lambda adapter, head, batches: heads.append(head) or read(adapter, head, batches)
    found = pipeline.parse("Kaixo zer moduz. Oso ondo nago.", until="LS", language=["eu", "en"]).sentences
    assert [(each.text, each.language) for each in found] == [
        ("Kaixo zer moduz.", "Basque"),
        ("Oso ondo nago.", "Basque"),
    ]
    pipeline.parse("Kaixo", until="LS")
    assert heads[-1] == "LS"


def test_a_random_second_pass_keeps_the_guarantees(base, tmp_path):
    train(tiny_recipe(base("encoder"), "heads", first_layers=1, max_steps=1), tmp_path)
    assert_guarantees(load(tmp_path).parse(text := "It rains. 雨が降る。 " * 9), text)


def test_a_treebank_of_one_test_file_keeps_every_fifth_block_for_testing(tmp_path):
    (tmp_path / "UD_Polish-Own").mkdir()
    rows = (
        f"# sent_id = {'ab'[number % 2]}{number}\n1\tTak\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n" for number in range(100)
    )
    (tmp_path / "UD_Polish-Own/pl_own-ud-test.conllu").write_text("".join(rows))

    def numbers(**keys):
        source = Source.find(TreebankEntry(name="UD_Polish-Own", **keys), "2.17", tmp_path)
        return [int(sentence.get("sent_id")[1:]) for sentence in source.read("train")]

    with pytest.raises(LoraparseError, match="no train file"):
        numbers()
    assert numbers(own_split=True) == [*range(40), *range(50, 90)]
    shutil.copy(tmp_path / "UD_Polish-Own/pl_own-ud-test.conllu", tmp_path / "UD_Polish-Own/pl_own-ud-train.conllu")
    assert numbers(sent_ids=["b"]) == list(range(1, 100, 2))


def test_an_outdated_release_is_learnt_apart_and_is_no_default(base, tmp_path):
    recipe = tiny_recipe(base("encoder"), "heads", TREEBANKS[:1], max_steps=1)
    shutil.copytree(TREEBANKS[0], tmp_path / "old" / TREEBANKS[0].name)
    older = {"name": str(tmp_path / "old" / TREEBANKS[0].name), "release": "2.5", "outdated": True}
    train(recipe.changed({"treebanks": [*recipe.treebanks, older]}), tmp_path / "model", ["UD"])
    spec = ModelFolder.open(tmp_path / "model").manifest.tasks["UD"].spec
    assert (list(spec.treebanks), spec.defaults) == (
        ["UD_English-Tiny", "UD_English-Tiny@r2.5"],
        {"English": "UD_English-Tiny"},
    )


def test_renamed_keys_are_explained():
    with pytest.raises(ValueError, match="`repeat` is now called `weight`"):
        TreebankEntry.model_validate({"name": "a", "repeat": 2})


@pytest.mark.parametrize(
    ("language", "form", "lemma", "expected"),
    [
        ("German", "nimmt", "nehmen", {"nimm"}), ("German", "fährt", "fahren", {"fahr", "fahre"}),
        ("French", "finit", "finir", {"finis", "finissez"}), ("French", "prend", "prendre", {"prends", "prenez"}),
        ("Spanish", "empieza", "empezar", {"empieza", "empiece"}), ("Spanish", "pone", "poner", {"pon"}),
        ("Italian", "scrive", "scrivere", {"scrivi", "scrivete"}), ("Portuguese", "fica", "ficar", {"fique"}),
        ("Russian", "откроет", "открыть", {"открой", "откройте"}),
        ("Polish", "czyta", "czytać", {"czytaj", "czytajcie"}),
        ("French", "peut", "pouvoir", set()),
    ],
)  # fmt: skip
def test_imperatives(language, form, lemma, expected):
    assert {each.form for each in imperatives.imperatives(language, form, lemma)} == expected


def test_a_clause_becomes_a_command():
    item, arcs = gold.arcs(read_conllu(SPANISH).sentences[2])
    arcs[1] = arcs[1]._replace(feats="Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin")
    ((words, tree),) = clauses.everyday_clauses(item._replace(language="Spanish"), arcs, Random(1))
    assert words.forms[:2] == ["Compra", "libros"]
    assert [(arc.head, arc.relation) for arc in tree] == [(0, "root"), (1, "obj"), (1, "punct")]
    assert tree[0].feats == "Mood=Imp|Number=Sing|Person=2|VerbForm=Fin"


@pytest.mark.parametrize(
    ("language", "other", "standard"),
    [
        ("Serbian", "Љубав", "Ljubav"), ("Serbian", "ЏЕП", "DŽEP"), ("Romanian", "Ştiinţă", "Știință"),
        ("Arabic", "كِتَـــابِی", "كتابي"), ("Persian", "كودكي", "کودکی"), ("Turkish", "şu", "şu"), ("Arabic", "ـ", "ـ"),
    ],
)  # fmt: skip
def test_other_spellings(language, other, standard):
    assert spelling.standardize(other, language) == standard


def test_cyrillic_serbian_gets_the_latin_analysis_in_its_own_script(base, tmp_path):
    rows = "1\tDeca\tdete\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tčitaju\tčitati\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    (tmp_path / "sr_own-ud-train.conllu").write_text(rows, "utf-8")
    train(
        tiny_recipe(
            base("gemma"),
            "heads",
            [tmp_path / "sr_own-ud-train.conllu"],
            epochs=30,
            batch_tokens=8,
            learning_rate=0.003,
        ),
        tmp_path / "m",
        ["UD"],
    )
    latin, cyrillic = load(tmp_path / "m").parse_many(
        from_tokens([text.split()]) for text in ("Deca čitaju", "Деца читају")
    )
    assert [word.confidence for word in cyrillic] == pytest.approx([word.confidence for word in latin])
    assert [word.lemma for word in (*latin, *cyrillic)] == ["dete", "čitati", "дете", "читати"]


def test_a_token_with_vowel_marks_is_cut_at_its_own_letters():
    splitter = splitting.Splitter(["و\tو "], [], lambda text: spelling.standardize(text, "Arabic"))
    assert [split.tokens[0].words for split in splitter.options("وَالْـبَيْتُ")] == [("وَ", "الْـبَيْتُ")]


@given(st.text("ونا\u0640\u064e", min_size=1, max_size=6))
@example("ـننا")
def test_a_split_covers_its_chunk_wherever_tatweels_and_vowel_marks_stand(chunk):
    prefixes, suffixes = ["و\tو ", "ن\tن\n"], ["نا\t نا", "ا\t\nا"]
    for split in splitting.Splitter(prefixes, suffixes, lambda text: spelling.standardize(text, "Arabic")).options(
        chunk
    ):
        assert "".join(chunk[token.start : token.end] for token in split.tokens) == chunk


def test_an_edit_at_a_words_start_needs_three_lemmas():
    pairs = [("gemacht", "machen"), ("gesagt", "sagen"), ("gekauft", "kaufen"), ("unklar", "klar"), ("liest", "lesen")]
    rules = [rule for _, rule in lemmas.useful_rules({(form, "X"): [lemma] for form, lemma in pairs}, "German")]
    assert rules == ["lower\tge\t\tt\ten", "lower\t\t\tiest\tesen"]


def test_a_form_lists_the_lemmas_that_are_no_slips():
    words = [("lay", "VERB", "lay")] * 5 + [("lay", "VERB", "lie")] * 3 + [("lay", "VERB", "lya")]
    assert lemmas.list_lemmas(words) == {("lay", "VERB"): ["lay", "lie"]}
