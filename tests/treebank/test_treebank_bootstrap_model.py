from treebank_samples import PORTUGUESE, errors_in

from loraparse.models.folder import ModelFolder


def test_a_language_model_learns_the_new_language(tmp_path, random_model, cli):
    (tmp_path / "text").write_text("Chove moito.\nOs fillos dormen.\n")
    folder, options = tmp_path / "gl", ["--language", "gl", "--input", "lines", "--words", 1, "--max-steps", 1]
    (tmp_path / "pt.conllu").write_text(PORTUGUESE, encoding="utf-8")
    options += ["--treebank", tmp_path / "pt.conllu"]
    started = cli("treebank", "bootstrap", "start", folder, tmp_path / "text", "--model", random_model(), *options)
    assert started.status == 0, started.err
    advanced = cli("treebank", "bootstrap", "next", folder, "--accept")
    assert advanced.status == 0, advanced.err
    tasks = ModelFolder.open(folder / "models/round-01").manifest.tasks
    assert {name for name, task in tasks.items() if "Galician" in task.spec.languages} == {"WX", "UD"}
    assert errors_in(folder / "round-02.conllu") == []
