"""`loraparse train`, `prompts`, `download` and `publish`."""

import json
from pathlib import Path
from typing import Annotated

import yaml
from typer import Argument, Option

from loraparse.analysis.spec import FormatName
from loraparse.cli import options
from loraparse.cli.terminal import printable
from loraparse.corpus.download import DEFAULT_RELEASE, download_treebank
from loraparse.engines.registry import HEADS_ENGINES, PROMPT_ENGINES
from loraparse.errors import LoraparseError, NotAtHandError
from loraparse.formats.registry import FORMATS
from loraparse.kinds import describe
from loraparse.models.folder import locate
from loraparse.training.plan import make_plan
from loraparse.training.recipe import Recipe, assign, load_recipe, override, parse_mix

_SMALL_RECIPES = {PROMPT_ENGINES: "small-onepass", HEADS_ENGINES: "small"}


def train(
    tasks: Annotated[
        list[str] | None,
        Option("--task", help="LS, WX, W, UD, or a mix like WX+UD. Repeatable. [default: the recipe's adapters]"),
    ] = None,
    recipe_name: options.RecipeName = "paper",
    treebanks: options.Treebanks = None,
    language: options.TreebankLanguage = None,
    data: options.Data = None,
    base_model: options.BaseModel = None,
    format_name: options.Format = None,
    continue_from: Annotated[
        str | None, Option(help="A model to go on training: a folder, multilingual or starter.")
    ] = None,
    max_steps: options.MaxSteps = None,
    seed: Annotated[int | None, Option(min=0, help="In place of the recipe's.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="Any of the recipe's keys, as in rank=16 or limits.sentence_words=80. Repeatable."),
    ] = None,
    output: Annotated[Path | None, Option(help="The model folder to add to. [default: runs/RECIPE]")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a finished adapter, or a different unfinished run.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the settings and the data's size; load no weights.")
    ] = False,
) -> None:
    """Train adapters from a recipe. Run it again to resume."""
    recipe = override(
        load_recipe(recipe_name),
        treebanks=treebanks,
        language=language,
        base_model=base_model,
        format_name=format_name,
        continue_from=continue_from,
        max_steps=max_steps,
        seed=seed,
    )
    recipe = assign(recipe, assignments or [])
    mixes = [parse_mix(mix) for mix in tasks or recipe.adapters]
    output = output or Path("runs", Path(recipe_name).stem)
    if dry_run:
        _describe(recipe, mixes, data, output)
    else:
        from loraparse.training import run

        run.train(recipe, output, mixes if tasks else (), data=data, overwrite=overwrite)


def _describe(recipe: Recipe, mixes: list[str], data: Path | None, output: Path) -> None:
    shown = recipe.model_dump(exclude={"training", "adapters", "experiment"}, exclude_none=True)
    shown |= {"adapters": {mix: recipe.settings(mix).model_dump() for mix in mixes}, "output": str(output)}
    print(yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120), end="")
    for mix in mixes:
        try:
            plan = make_plan(recipe, mix, data, download=False)
        except NotAtHandError as error:
            print("\n".join(f"# {line}" for line in f"Examples are not counted: {printable(str(error))}".splitlines()))
            return
        counts = plan.count()
        for name in plan.entries:
            print(
                f"# {name}: {counts[name, 'examples']:,} examples, {counts[name, 'tokens']:,} tokens, over all epochs"
            )


def prompts(
    task: Annotated[str, Option(help="LS, WX, W, UD, or a mix like WX+UD.")],
    treebank: Annotated[
        str | None, Argument(help="A UD folder, whose train file is used, or a CoNLL-U file. [default: the recipe's]")
    ] = None,
    recipe_name: Annotated[
        str | None, Option("--recipe", help="Use this recipe's treebanks, base model, format and prompts.")
    ] = None,
    format_name: Annotated[FormatName | None, Option("--format", help="[default: the recipe's, or table]")] = None,
    language: options.TreebankLanguage = None,
    base_model: Annotated[
        str | None, Option(help="Whose tokenizer to use. [default: the recipe's, or the format's bundled model's]")
    ] = None,
    tokens: Annotated[
        bool, Option("--tokens", help="Print the input_ids and labels that training uses, in place of text.")
    ] = False,
    data: options.Data = None,
) -> None:
    """Print one epoch of training pairs as JSON Lines."""
    if not recipe_name:
        if not treebank:
            raise LoraparseError("Name a treebank, or a --recipe that lists some.")
        recipe_name, format_name = _SMALL_RECIPES[FORMATS[format_name or "table"].engines], format_name or "table"
    recipe = override(
        load_recipe(recipe_name),
        treebanks=[treebank] if treebank else None,
        language=language,
        base_model=base_model,
        format_name=format_name,
    )
    plan = make_plan(recipe, parse_mix(task), data)
    for pair in plan.token_pairs() if tokens else plan.text_pairs():
        print(json.dumps(pair, ensure_ascii=False))


def download(
    names: Annotated[list[str] | None, Argument(help="Treebanks, such as UD_English-EWT.")] = None,
    recipe_name: Annotated[str | None, Option("--recipe", help="Get all of this recipe's treebanks.")] = None,
    release: Annotated[
        str | None, Option(help=f"The UD release. [default: the recipe's, or {DEFAULT_RELEASE}]")
    ] = None,
) -> None:
    """Download treebanks into the cache, and print where they are."""
    wanted = [(name, DEFAULT_RELEASE) for name in names or []]
    if recipe_name:
        recipe = load_recipe(recipe_name)
        wanted += [
            (e.name, e.release or recipe.release) for e in recipe.treebanks if e.name and not Path(e.name).exists()
        ]
    if not wanted:
        raise LoraparseError("Name a treebank, such as UD_English-EWT, or a --recipe that lists some.")
    for name, usual in wanted:
        print(download_treebank(name, release or usual))


def publish(
    model: Annotated[str, Argument(help="A model's folder.")],
    repository: Annotated[str, Argument(help="Its name on the Hugging Face Hub, such as me/wolof-parser.")],
    public: Annotated[bool, Option("--public", help="Let anyone read a new repository.")] = False,
) -> None:
    """Upload a model with its card to the Hugging Face Hub. Checkpoints and logs stay here."""
    from loraparse.models import card

    folder = locate(model)
    print(card.publish(folder, describe(folder), repository, public=public))
