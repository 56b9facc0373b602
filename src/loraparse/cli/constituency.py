"""`loraparse constituency`: converting, scoring and analysing phrase-structure trees."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from loraparse.cli import options
from loraparse.cli import treebank_files as files
from loraparse.cli.terminal import printable
from loraparse.constituency import evalb, preparation
from loraparse.constituency.analysis import CLASSES, Mistake, find_mistakes
from loraparse.constituency.conversion import Converter, Gap
from loraparse.constituency.formats import FORMATS, FormatName
from loraparse.constituency.grammar import GRAMMARS, Grammar, recognize
from loraparse.constituency.pairing import read_pairs
from loraparse.constituency.parameters import USUAL, Parameters, read_parameters
from loraparse.constituency.reading import read_trees
from loraparse.constituency.tree import Node
from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError

app = typer.Typer(no_args_is_help=True, help="Convert, score and analyse phrase-structure trees.")
logger = logging.getLogger(__name__)

_NAMES = ", ".join(GRAMMARS.names)
_GAPS_SHOWN = 10

Files = Annotated[list[Path], Argument(metavar="FILE...", help="Bracketed trees, or 3LB XML.")]
Gold = Annotated[Path, Argument(help="The gold trees.")]
System = Annotated[Path, Argument(help="A parser's trees for the same sentences.")]
Rules = Annotated[str | None, Option(help=f"A YAML file, or one of: {_NAMES}. [default: chosen by the trees' labels]")]
Params = Annotated[Path | None, Option(help="An EVALB parameter file. [default: Collins's settings]")]
Functions = Annotated[bool, Option("--keep-functions", help="Keep function labels, such as the SBJ of NP-SBJ.")]


def _load_grammar(rules: str | None, trees: Sequence[Node]) -> Grammar:
    if not rules:
        logger.info("Using the rules %s.", rules := recognize(trees))
    return GRAMMARS.load(rules)


def _load_parameters(path: Path | None, functions: bool) -> Parameters:
    return replace(read_parameters(path) if path else USUAL, functions=functions)


@app.command()
def convert(
    paths: Files,
    rules: Rules = None,
    to: Annotated[FormatName, Option(help="The output's format.")] = "conllu",
    universal: Annotated[bool, Option("--universal", help="Map a rule file's own relations to UD's.")] = False,
    all_gaps: Annotated[bool, Option("--all-gaps", help="List every construction that no rule covers.")] = False,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Turn constituency trees into dependency trees."""
    files.check_free(output, overwrite)
    trees = [(tree, str(path)) for path in paths for tree in read_trees(path)]
    grammar = _load_grammar(rules, [tree for tree, _ in trees])
    converter = Converter(grammar, universal_labels=universal)
    sentences = [sentence for tree, source in trees if (sentence := converter.convert(tree, source))]
    files.write_output(FORMATS[to](sentences), output)
    logger.info(f"Converted {len(sentences):,} trees, {sum(len(sentence.tokens) for sentence in sentences):,} words.")
    if len(sentences) < len(trees):
        logger.warning("%d trees had no words, and are left out.", len(trees) - len(sentences))
    if grammar.own_labels and to == "conllu" and not universal:
        logger.warning("These rules' relations are not UD's. To validate the file or train on it, add --universal.")
    _report_gaps(converter.gaps, None if all_gaps else _GAPS_SHOWN)


def _report_gaps(gaps: list[Gap], most: int | None) -> None:
    counts = {kind: sum(gap.count for gap in gaps if gap.kind == kind) for kind in ("tag", "head", "relation")}
    logger.info("No rule covered: %s.", ", ".join(f"{count:,} {kind}s" for kind, count in counts.items()))
    for gap in gaps[:most]:
        logger.info(f"{gap.count:7,}  {gap.kind:8}  {gap.construction}  (first in {gap.first})")
    if most and len(gaps) > most:
        logger.info(f"--all-gaps lists {len(gaps) - most:,} more constructions.")


@app.command()
def prepare(
    paths: Files,
    keep_functions: Functions = False,
    rename: Annotated[bool, Option("--rename", help="Add + to phrase labels that are also tags.")] = False,
    restore: Annotated[bool, Option("--restore", help="Remove the + that --rename added.")] = False,
    output: files.Output = None,
    overwrite: files.Overwrite = False,
) -> None:
    """Write one tree a line, without empty elements and function labels."""
    if rename and restore:
        raise LoraparseError("--restore undoes --rename. Give one of them.")
    files.check_free(output, overwrite)
    trees = [tree for path in paths for tree in read_trees(path)]
    prepared = preparation.prepare(trees, keep_functions=keep_functions, rename=rename, restore=restore)
    files.write_output((f"{tree}\n" for tree in prepared), output)


@app.command()
def score(
    gold: Gold,
    system: System,
    params: Params = None,
    keep_functions: Functions = False,
    by_sentence: Annotated[bool, Option("--by-sentence", help="Also give each sentence's counts.")] = False,
    as_json: options.Json = False,
) -> None:
    """Score brackets as EVALB does."""
    parameters = _load_parameters(params, keep_functions)
    scores = [evalb.score_sentence(pair, parameters) for pair in read_pairs(gold, system, parameters)]
    whole, short = evalb.summarize(scores), evalb.summarize([s for s in scores if s.length <= parameters.cutoff])
    if as_json:
        rows = {"by_sentence": [row._asdict() for row in scores]} if by_sentence else {}
        print(json.dumps({**whole, "cutoff": {"length": parameters.cutoff, **short}, **rows}))
        return
    if by_sentence:
        for first, row in [("sentence", evalb.SentenceScore._fields), *enumerate(scores, 1)]:
            print("".join(f"{cell:>9}" for cell in (first, *row)))
        print()
    print(f"{'':22}{'all':>10}{f'len<={parameters.cutoff}':>10}")
    for name, value in whole.items():
        style = "10.2f" if isinstance(value, float) else "10"
        print(f"{name.replace('_', ' ').capitalize():22}{value:{style}}{short[name]:{style}}")


@app.command()
def errors(
    gold: Gold,
    system: System,
    rules: Rules = None,
    params: Params = None,
    keep_functions: Functions = False,
    list_all: Annotated[bool, Option("--list", help="Also give each error.")] = False,
    as_json: options.Json = False,
) -> None:
    """Sort a parser's errors into twelve classes."""
    parameters = _load_parameters(params, keep_functions)
    pairs = read_pairs(gold, system, parameters)
    if not (labels := _load_grammar(rules, [pair.gold for pair in pairs]).errors):
        raise LoraparseError("The rules have no `errors` section. See `loraparse constituency rules french`.")
    mistakes = list(find_mistakes(pairs, labels, parameters))
    counts, mended = Counter(mistake.kind for mistake in mistakes), dict.fromkeys(CLASSES, 0)
    for mistake in mistakes:
        mended[mistake.kind] += mistake.step.brackets
    if as_json:
        listed = {"list": [asdict(mistake) for mistake in mistakes]} if list_all else {}
        print(json.dumps({"errors": {kind: counts[kind] for kind in CLASSES}, "brackets": mended, **listed}))
        return
    if list_all:
        print("".join(printable(_describe(mistake)) + "\n" for mistake in mistakes))
    print(f"{'':26}{'errors':>8}{'share':>8}{'brackets':>10}")
    for kind, name in CLASSES.items():
        print(f"{kind}  {name:22}{counts[kind]:8}{counts[kind] / max(len(mistakes), 1):8.1%}{mended[kind]:10}")
    print(f"{'All':26}{len(mistakes):8}{'':8}{sum(mended.values()):10}")


def _describe(mistake: Mistake) -> str:
    step = mistake.step
    what = f"{' '.join(step.nodes)} from {step.parent or 'the top'}" if step.operation == "move" else step.label
    target = f" to {step.target}" if step.target else ""
    return f"{mistake.sentence:6}  {mistake.kind}  {step.operation} {what}{target}: {mistake.words}"


@app.command("rules")
def print_rules(name: Annotated[str, Argument(help=f"One of: {_NAMES}.")]) -> None:
    """Print a bundled rule file, to copy and edit."""
    print(read_text(GRAMMARS.find(name)), end="")
