import csv

import pytest
from scipy import stats

from loraparse.experiments.mix_cells import Cell
from loraparse.experiments.mix_report import MixReport
from loraparse.experiments.results import Result
from loraparse.scoring.metrics import Count
from loraparse.training.recipe import MixGrid
from loraparse.views.tables import Table, write_csv


def test_groups_pool_words_and_mixes_are_tested_against_the_single_task():
    right = {"LS+UD": [(70, 1), (72, 2), (74, 3)], "UD": [(90, 5), (91, 5), (92, 8)]}
    cells = {
        Cell(mix, seed): {
            "a": Result(counts={"LAS": Count(a, 100, 100)}),
            "b": Result(counts={"LAS": Count(b, 10, 10)}),
        }
        for mix, runs in right.items()
        for seed, (a, b) in enumerate(runs)
    }
    cells[Cell("UD", 9)] = {"b": Result(counts={"LAS": Count(10, 10, 10)})}  # not yet scored on a
    grid = MixGrid(
        mixes=list(right), groups={"Not b": ["-b"], "Gone": ["c"]}, reference={"UD": {"Not b": {"LAS": 88.6}}}
    )
    report = MixReport(grid, ["a", "b"], cells)
    rows = {(record["tasks"], record["treebank"]): record for record in report.records()}
    assert {row for _, row in rows} == {"All treebanks", "Not b", "a", "b"}
    assert rows["UD", "All treebanks"]["mean"] == pytest.approx(100 * 97 / 110)
    assert (rows["UD", "All treebanks"]["runs"], rows["UD", "b"]["runs"]) == (3, 4)
    assert rows["LS+UD", "a"]["p"] == pytest.approx(stats.ttest_ind([70, 72, 74], [90, 91, 92], equal_var=False).pvalue)
    text = "\n".join(report.markdown())
    assert "91.00 ± 1.00 (88.6) |" in text
    assert "72.00 ± 2.00† |" in text


def test_names_stay_text(tmp_path):
    name = "=a|<b>\x1b[2J\n"
    table = Table(["Name", "LAS"], [[name, "1"]]).markdown()
    assert table.splitlines()[2] == r"| =a\|\<b\>\\x1b\[2J\\n |   1 |"
    write_csv(tmp_path / "t.csv", [{"name": name, "delta": -1.5}])
    with (tmp_path / "t.csv").open(newline="") as stream:
        assert list(csv.reader(stream))[1] == ["'=a|<b>\\x1b[2J\n", "-1.5"]
