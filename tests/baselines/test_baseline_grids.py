import csv
import json
from statistics import fmean, stdev
from xml.etree import ElementTree

import pytest
import yaml

from loraparse.baselines.recipe import load_baseline_recipe
from loraparse.bundled import RECIPES
from loraparse.experiments.baseline_grid import BaselineExperiment, list_cells


@pytest.fixture
def grid(small, tmp_path, command):
    """Runs `loraparse experiment` on a recipe with this grid."""

    def run(experiment, *arguments, status=0):
        content = small.changed({"training": {"max_steps": 6}}).model_dump(include={"bilstm", "training"})
        content |= {"extends": "baseline/bilstm", "experiment": experiment}
        (tmp_path / "grid.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return command("experiment", tmp_path / "grid.yaml", "--output", tmp_path / "out", *arguments, status=status)

    return run


def read_rows(folder, **wanted):
    with (folder / "out" / "results.csv").open(encoding="utf-8") as stream:
        return [row for row in csv.DictReader(stream) if wanted.items() <= row.items()]


def test_a_grid_runs_to_its_tables_and_skips_what_is_finished(grid, command, toy, tmp_path):
    experiment = {
        "treebanks": [str(toy)],
        "encodings": ["pos", "bracket"],
        "sizes": [10, "all"],
        "seeds": [1, 2],
        "reference": {"none": {toy.name: {"bracket": 77.7}}},
    }
    assert "2 of 8 cells" in grid(experiment, "--only", "*.bracket.*.all.*", "--keep-models").out
    assert grid(experiment, "--dry-run").out.count("finished") == 2
    printed = grid(experiment)
    assert printed.err.count("Cell ") == 6
    assert printed.out == (tmp_path / "out" / "results.md").read_text(encoding="utf-8")
    assert ElementTree.parse(tmp_path / "out" / "learning-curve.svg").getroot().tag.endswith("svg")

    models = sorted(tmp_path.glob("out/cells/*/model"))
    runs = [command("evaluate", toy, "--model", model, "--mode", "stages", "--json").out for model in models]
    scores = [json.loads(run)[toy.name]["UAS"] for run in runs]
    assert len(set(scores)) == 2
    control, row = read_rows(tmp_path, size="all", metric="UAS")
    assert [float(row[key]) for key in ("mean", "deviation")] == pytest.approx([fmean(scores), stdev(scores)], abs=1e-3)
    assert float(row["delta"]) == pytest.approx(float(row["mean"]) - float(control["mean"]), abs=1e-3)
    assert (control["p"], row["training sentences"]) == ("", "100")
    assert f"{fmean(scores):.2f} ± {stdev(scores):.2f}{'†' * (float(row['p']) < 0.05)} (77.7)" in printed.out
    assert printed.out.count("(77.7)") == 1

    assert "Cell " not in grid(experiment).err
    assert "training.max_steps" in grid(experiment, "--max-steps", 7, status=1).err


def test_conditions_train_on_their_own_data(grid, make_toy, tmp_path):
    source, target = make_toy("UD_Ido-Source", seed=1), make_toy("UD_Esperanto-Target", train=9, test=9)
    conditions = {
        "zero-shot": {"train": [str(source)], "tags": "gold", "delexicalized": True},
        "few-shot": {"train": [str(source), {"weight": 2}]},
        "own": {"dev": []},
    }
    experiment = {"treebanks": [str(target)], "conditions": conditions, "sizes": [0, 4]}
    assert "4 of 4 cells" in grid(experiment).out
    rows = read_rows(tmp_path, metric="LAS")
    assert [(row["size"], row["condition"], row["training sentences"]) for row in rows] == [
        ("0", "zero-shot", "100"),
        ("0", "few-shot", "100"),
        ("4", "zero-shot", "100"),
        ("4", "few-shot", "104"),
        ("4", "own", "4"),
    ]
    with (source / "eo_toy-ud-train.conllu").open("a") as stream:
        stream.write("1\tjes\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
    assert "content of" in grid(experiment, status=1).err


def test_a_cell_that_another_process_has_claimed_is_skipped(small, toy, tmp_path):
    recipe = small.changed({"training": {"max_steps": 1}, "experiment": {"treebanks": [str(toy)], "seeds": [1, 2]}})
    experiment = BaselineExperiment(recipe, tmp_path)
    with list_cells(recipe)[0].slot(tmp_path, None).claim():
        experiment.run()
    assert list(experiment.status().values()) == [False, True]


def test_a_size_beyond_the_treebank_is_passed_over(grid, toy):
    printed = grid({"treebanks": [str(toy)], "sizes": [101, 5]})
    assert "has 100 sentences" in printed.err
    assert "1 of 2 cells" in printed.out


def test_mistakes_are_found_before_any_training(grid, toy, make_toy, tmp_path):
    test_file = str(toy / "eo_toy-ud-test.conllu")
    for experiment, message in [
        ({"treebanks": [str(toy), test_file]}, "trained and tested"),
        ({"treebanks": [str(toy)], "conditions": {"a": {}, "b": {"dev": [test_file]}}}, "trained and tested"),
        ({"treebanks": [str(toy)], "conditions": {"a": {}, "b": {"tagz": "gold"}}}, "condition b"),
        ({"treebanks": [str(toy), str(make_toy("UD_Ido-Toy", train=3))]}, "no test file"),
        ({"treebanks": [str(toy), str(make_toy("UD_Ido-Toy", test=3))]}, "no train file"),
        ({}, "--treebank"),
    ]:
        assert message in grid(experiment, status=1).err
    assert "--dry-run" in grid({"treebanks": [str(toy)]}, "--only", "bracket", status=1).err
    assert not list(tmp_path.glob("out/cells/*"))


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("baseline/*.yaml")))
def test_a_bundled_recipe_is_valid(name):
    recipe = load_baseline_recipe(name)
    if recipe.experiment.treebanks:
        treebanks = {cell.treebank for cell in list_cells(recipe)}
        assert all(treebanks >= set(figures) for figures in recipe.experiment.reference.values())


def test_the_thesis_recipes_have_its_means():
    for name, cells, mean in (("low-resource", 150, 71.14), ("data-efficiency", 990, 84.29)):
        recipe = load_baseline_recipe(name)
        assert len(list_cells(recipe)) == cells
        assert fmean(row["bracket"] for row in recipe.experiment.reference["none"].values()) == pytest.approx(
            mean, 1e-3
        )
