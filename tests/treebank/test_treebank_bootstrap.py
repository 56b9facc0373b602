import pytest
from treebank_samples import PORTUGUESE, errors_in, run

from loraparse.analysis.items import Arc, Segment, Sentences
from loraparse.analysis.spec import Limits
from loraparse.baselines.folder import read_manifest
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.document import Document
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.stages.base import Stage as BaseStage
from loraparse.treebank.bootstrap.project import Project
from loraparse.treebank.bootstrap.settings import Settings

TEXT = "Un dous tres. Catro cinco.\n\nSeis sete oito nove. Dez."


class Stage(BaseStage):
    """A stand-in that knows only Portuguese."""

    languages, limits = ["Portuguese"], Limits()

    def __init__(self, answer):
        self.answer = answer

    def __call__(self, items):
        return map(self.answer, items)


def split(passage):
    return Sentences({"Portuguese": 0.0}, [i for i, piece in enumerate(passage.pieces[:-1], 1) if piece.shown == "."])


def tokenize(line):
    return [Segment(piece.start, piece.end, (piece.shown,), ("_",)) for piece in line.pieces]


def chain(words):
    """Each word depends on the one before, less surely in a longer sentence."""
    return [Arc("X", head, "dep" if head else "root", 1 / len(words.forms)) for head in range(len(words.forms))]


class Models:
    """Notes what was loaded and trained on."""

    def __init__(self):
        self.loaded, self.trained = [], []

    def load(self, model, parser):
        self.loaded.append(model)
        return Pipeline(ls=Stage(split), wx=Stage(tokenize), ud=Stage(chain))

    def train(self, settings, corrections, output):
        self.trained.append(corrections.read_text("utf-8"))
        output.mkdir()


def texts(path):
    return [sentence.get("text") for sentence in read_conllu(path).sentences]


def correct(path, old="\tX\t", new="\tNUM\t"):
    path.write_bytes(path.read_text("utf-8").replace(old, new, 1).replace("\n", "\r\n").encode("utf-8-sig"))
    return path.read_bytes()


@pytest.fixture
def models():
    return Models()


@pytest.fixture
def project(tmp_path, models):
    Project.start(tmp_path / "gl", Settings(language="Galician", words=5), [Document(TEXT)], models.load)
    return Project.open(tmp_path / "gl")


def test_rounds_go_through_the_text_and_learn_every_correction(project, models):
    assert texts(project.file(1)) == ["Un dous tres.", "Catro cinco."]
    assert errors_in(project.file(1)) == []
    first = correct(project.file(1))
    assert project.check()[0].draft_scores["UPOS"] == pytest.approx(100 * 6 / 7, abs=0.01)
    assert texts(project.advance(models.load, models.train)) == ["Seis sete oito nove."]
    assert models.loaded[-1] == str(project.folder / "models/round-01")
    assert project.file(1).read_bytes() == first

    correct(project.file(1), "\tdep\t", "\tflat\t")  # a second thought about an earlier round
    correct(project.file(2), "\tX\t", "\tNOUN\t")
    assert texts(project.advance(models.load, models.train)) == ["Dez."]
    assert all(label in models.trained[-1] for label in ("NUM", "flat", "NOUN", "# language = Galician"))
    for _ in range(2):
        assert project.advance(models.load, models.train, accept_untouched=True) is None
    assert len(models.trained) == 3


def test_the_least_confident_come_first(tmp_path, models):
    settings = Settings(language="Galician", words=6, order="confidence")
    project = Project.start(tmp_path, settings, [Document(TEXT)], models.load)
    assert texts(project.file(1)) == ["Seis sete oito nove.", "Un dous tres."]
    assert errors_in(project.file(1)) == []
    assert texts(project.advance(models.load, models.train, accept_untouched=True)) == ["Catro cinco.", "Dez."]


def test_every_fault_is_listed_and_nothing_is_trained(project, models):
    with pytest.raises(LoraparseError, match="unchanged from the draft"):
        project.advance(models.load, models.train)
    correct(project.file(1), "\t1\tdep", "\t3\tdep")
    correct(project.file(1), "cinco\t_\tX", "sinco\t_\tNUMBER")
    with pytest.raises(LoraparseError, match=r"(?s)3 in all.*line \d+: .*cycle.*'NUMBER'.*They give: Catro sinco\."):
        project.advance(models.load, models.train)
    assert not models.trained


def test_a_persons_files_are_never_overwritten(project, models):
    saved = correct(project.file(1))
    with pytest.raises(LoraparseError, match="exists"):
        Project.start(project.folder, project.settings, [Document(TEXT)], models.load)
    project.file(2).write_text("mine")
    with pytest.raises(LoraparseError, match="already exists"):
        project.advance(models.load, models.train)
    assert (project.file(1).read_bytes(), project.file(2).read_text()) == (saved, "mine")


def test_a_killed_round_is_taken_up_without_training_again(project, models):
    def killed(*_, **__):
        raise KeyboardInterrupt

    correct(project.file(1))
    for load, train in ((models.load, killed), (killed, models.train)):
        with pytest.raises(KeyboardInterrupt):
            project.advance(load, train)
        assert project.rounds == [1]
    assert project.advance(models.load, models.train) == project.file(2)
    assert len(models.trained) == 1


def test_a_file_that_was_cut_short_is_noticed(project):
    project.file(1).write_text(project.file(1).read_text().partition("\n\n")[0])
    assert project.check()[0].left_out == 1
    project.file(1).write_text("")
    with pytest.raises(LoraparseError, match="is empty"):
        project.check()


def test_a_round_pasted_over_another_is_noticed(project, models):
    correct(project.file(1))
    project.advance(models.load, models.train).write_bytes(project.file(1).read_bytes())
    with pytest.raises(LoraparseError, match=r"already used in round-01\.conllu"):
        project.check()


def test_the_commands_with_a_real_baseline(tmp_path, capsys, monkeypatch):
    from loraparse.baselines.recipe import load_baseline_recipe
    from loraparse.baselines.training import train

    monkeypatch.chdir(tmp_path)
    (tmp_path / "pt.conllu").write_text(PORTUGUESE, encoding="utf-8")
    (tmp_path / "gl.txt").write_text("Chove moito\nOs fillos dormen\n")
    small = {"train": ["pt.conllu"], "bilstm": {"hidden_size": 8}, "training": {"max_steps": 2}}
    train(load_baseline_recipe("bilstm").changed(small), tmp_path / "first")
    options = ["--language", "gl", "--model", "first", "--input", "tokens", "--words", 2, "--repeat", 3]
    assert run(capsys, "bootstrap", "start", "gl", "gl.txt", *options)[:2] == (0, "gl/round-01.conllu\n")
    assert "round-01.conllu, 2 words" in run(capsys, "bootstrap", "check", "gl")[1]
    assert run(capsys, "bootstrap", "next", "gl", "--accept")[:2] == (0, "gl/round-02.conllu\n")
    used = read_manifest(tmp_path / "gl/models/round-01").data
    assert [(each.treebank, each.sentences, each.weight) for each in used] == [("pt", 3, 1), ("corrections", 1, 3)]
    assert errors_in(tmp_path / "gl/round-02.conllu") == []
