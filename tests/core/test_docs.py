"""The docs' Python examples run, and their commands, options and links exist."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main
from support import DATA, ENGLISH

from loraparse import Pipeline
from loraparse.baselines import recipe as baseline_recipe
from loraparse.bundled import MODELS
from loraparse.cli import make_app
from loraparse.recipe_files import read_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES += [folder / "README.md" for folder in MODELS.values()]
OTHER_PROGRAMS = {
    *("--cpu", "--config_file", "--nproc_per_node", "--num_machines", "--num_processes", "--machine_rank"),
    *("--main_process_ip", "--main_process_port", "--tokenizer"),
}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def options_of(command):
    return {"--help", *(name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts))}


def all_options(command):
    return options_of(command).union(*map(all_options, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_and_options_exist(page):
    text, top = page.read_text("utf-8"), typer.main.get_command(make_app())
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for line in (*lines, *spans):
        for rest in re.findall(
            r"(?:^|\s)loraparse (.*?)(?=[|&>#]|$)", " ".join(line.split()).replace("train_lora.py", "loraparse train")
        ):
            command, words = top, shlex.split(rest.replace("[", "").replace("]", ""))
            while words and hasattr(command, "commands") and not words[0].startswith("-"):
                assert words[0] in command.commands, line
                command = command.commands[words.pop(0)]
            assert {word for word in words if re.match("--?[a-z]", word)} <= options_of(command), line
            if "--recipe" in words[:-1] and words[words.index("--recipe") + 1].islower():
                read_settings(words[words.index("--recipe") + 1])
        for script in re.findall(r"\b(?:scripts|tests|recipes)/[\w./-]*\w", line):
            assert (ROOT / script).exists() or page.name == "CHANGELOG.md", line
    scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("scripts/**/*.py"))
    named = {option for span in spans if span.startswith("--") for option in re.findall(r"--[a-z_-]+", span)}
    assert {option for option in named - all_options(top) - OTHER_PROGRAMS if f'"{option}"' not in scripts} == set()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name_of)
def test_python_examples_run(page, default, tmp_path, monkeypatch, capsys):
    """They get the files that they name, and a grid of one tiny cell. A comment on its own line is output."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "released/bilstm", "runs/bilstm")
    Path("reviews.csv").write_text("stars,review\n5,The ferries were on time.\n1,\n")
    Path("UD_Tamil-Tiny").mkdir()
    for split in ("train", "test"):
        shutil.copy(ENGLISH, f"UD_Tamil-Tiny/{split}.conllu")
    grid = {"training": {"max_steps": 1}, "experiment": {"treebanks": ["UD_Tamil-Tiny"]}}
    tiny, load = baseline_recipe.load_baseline_recipe("bilstm").changed(grid), Pipeline.load
    monkeypatch.setattr(baseline_recipe, "load_baseline_recipe", lambda name: read_settings(name) and tiny)
    monkeypatch.setattr(Pipeline, "load", lambda *a, **k: load(*a, **k) if a or k else default)
    program = "\n".join(blocks(page, "python"))
    exec(program, {})
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in re.findall(r"^# (.*)", program, re.MULTILINE) if line not in printed] == []
