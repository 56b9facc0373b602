"""The bundled model. These tests download its base model once."""

import unicodedata

from support import analysis, assert_guarantees

from loraparse.bundled import MODELS
from loraparse.models.folder import ModelFolder
from loraparse.training.recipe import Settings, load_recipe


def test_a_first_sentence(starter):
    document = starter.parse("She doesn't like rain. Do you?")
    assert [(sentence.text, sentence.language) for sentence in document.sentences] == [
        ("She doesn't like rain.", "English"),
        ("Do you?", "English"),
    ]
    assert [(word.text, word.upos, word.head, word.deprel) for word in document.sentences[0].words] == [
        ("She", "PRON", 4, "nsubj"),
        ("does", "AUX", 4, "aux"),
        ("n't", "PART", 4, "advmod"),
        ("like", "VERB", 0, "root"),
        ("rain", "NOUN", 4, "obj"),
        (".", "PUNCT", 4, "punct"),
    ]


def test_a_language_for_each_paragraph(starter):
    text = "The market opens early, so we should leave now.\n\nWir gehen morgen zum Markt, weil er heute zu ist."
    document = starter.parse(text)
    assert_guarantees(document, text)
    assert [sentence.language for sentence in document.sentences] == ["English", "German"]
    assert [word.text for word in document.sentences[1].tokens[3].words] == ["zu", "dem"]


def test_rewrapping_changes_nothing(starter):
    text = "Zoë's café opens at nine. We'll meet there, unless it rains."
    wrapped = unicodedata.normalize("NFD", text).replace(" at ", "\r\nat ").replace(", ", ",\r\n")
    assert analysis(starter.parse(wrapped)) == analysis(starter.parse(text))


def test_it_is_small_free_and_made_by_its_recipe():
    assert sum(path.stat().st_size for path in MODELS["starter"].rglob("*") if path.is_file()) < 40e6
    manifest = ModelFolder.open("starter").manifest
    recipe = load_recipe("starter")
    for name, entry in manifest.tasks.items():
        assert manifest.base_model == recipe.base_model
        all_steps = {"max_steps": 990} if name == "LS" else {}  # the manifest counts only those since LS was continued
        assert Settings.model_validate(entry.settings | all_steps) == recipe.settings(name)
        listed = [(each.name, each.weight_for(name)) for each in recipe.treebanks if each.weight_for(name)]
        assert [(data.treebank, data.weight) for data in entry.data[-len(listed) :]] == listed
        assert {data.licence.rpartition(" ")[0] for data in entry.data} <= {"CC BY", "CC BY-SA"}
