import pytest

from loraparse import LoraparseError
from loraparse.recipe_files import read_settings


def test_names_are_read_as_written(tmp_path):
    (tmp_path / "r.yaml").write_text(
        "release: 2.10\ntreebanks: [2024, {name: 1.0, language: no, release: null}]\n"
        "base_model: {revision: 0123456}\ntraining: &t {epochs: 2.10, compile: no}\nadapters: {UD: {<<: *t, epochs: 1}}"
    )
    assert read_settings(str(tmp_path / "r.yaml")) == {
        "release": "2.10",
        "treebanks": ["2024", {"name": "1.0", "language": "no", "release": None}],
        "base_model": {"revision": "0123456"},
        "training": {"epochs": 2.1, "compile": False},
        "adapters": {"UD": {"epochs": 1, "compile": False}},
    }


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "r.yaml").write_text("training:\n  rank: 4\n  seed: 1\n  rank: 8\n")
    with pytest.raises(LoraparseError, match="rank is given on line 2 and again on line 4"):
        read_settings(str(tmp_path / "r.yaml"))
