import json
import shutil
import sys

import pytest
from support import run

from loraparse.bundled import MODELS
from loraparse.corpus.languages import select
from loraparse.kinds import describe
from loraparse.models.folder import locate
from loraparse.models.summary import summarize

SCORES = {
    "UD_English-EWT": {"language": "English", "raw": {"UPOS": 95.51, "LAS": 82.04}, "stages": {"LAS": 84.9}},
    "UD_English-\x1b[2J": {"language": "English", "raw": {"LAS": 70}},
}


def summary_of(model):
    return summarize(locate(model), describe(model))


@pytest.fixture
def scored(tmp_path):
    folder = shutil.copytree(MODELS["starter"], tmp_path / "model")
    (folder / "scores.json").write_text(json.dumps(SCORES))
    return folder


def test_the_summary_of_the_starter_agrees_with_its_card():
    summary = summary_of("starter")
    assert (summary.base_model, summary.format) == ("HuggingFaceTB/SmolLM2-135M", "onepass")
    assert summary.columns == ["FORM", "UPOS", "XPOS", "HEAD", "DEPREL"]
    parsed = {language.code: language.training_words for language in summary.languages if "UD" in language.stages}
    assert set(parsed) == {"de", "en", "es", "fr", "ja", "pt", "ru", "zh", "zh-Hans"}
    assert (parsed["en"], parsed["zh"], parsed["zh-Hans"]) == (204_577, 11_350, 11_348)


@pytest.mark.parametrize("model", [None, "starter"])
def test_each_languages_code_selects_it(model):
    languages = summary_of(model).languages
    for language in languages:
        assert language.name in select(language.code, [each.name for each in languages])


def test_the_table_has_a_row_for_each_test_and_sets_unparsed_languages_apart(cli, scored):
    parsed, others = cli("info", "--model", scored).out.split("Languages that it does not parse")
    rows = [" ".join(line.split()) for line in parsed.splitlines()]
    start = rows.index("English en LS WX UD 204,577 English-EWT 95.5 82.0")
    assert rows[start + 1 : start + 3] == [r"English-\x1b[2J - 70.0", "French fr LS WX UD 31,952"]
    assert "Finnish" in others
    assert "Finnish" not in parsed


def test_json_has_every_figure_and_needs_no_torch(scored):
    script = "import sys; sys.modules['torch'] = None; from loraparse.cli import main; main()"
    summary = json.loads(run("-c", script, "info", "--json", "--model", scored, command=[sys.executable]).stdout)
    (english,) = (language for language in summary["languages"] if language["name"] == "English")
    assert english["scores"]["UD_English-EWT"] == SCORES["UD_English-EWT"]


def test_a_model_that_only_finds_trees_is_summarized_from_its_description(tmp_path):
    stages = {"UD": describe("starter").stages["UD"]._replace(languages=["French", "English"])}
    description = describe("starter")._replace(format="bilstm baseline", base=None, stages=stages)
    summary = summarize(tmp_path, description)
    assert (summary.base_model, summary.stages) == (None, ["UD"])
    assert [(each.code, each.training_words) for each in summary.languages] == [("en", 204_577), ("fr", 31_952)]


def test_damaged_scores_are_named(cli, scored):
    (scored / "scores.json").write_text('{"UD_English-EWT": {"raw": 1}}')
    assert "scores.json is damaged" in cli("info", "--model", scored).err
