"""`loraparse score` and `loraparse evaluate`."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from rich.cells import cell_len
from tqdm.auto import tqdm
from typer import Argument, Option

from loraparse import evaluation
from loraparse.bundled import DEFAULT_MODEL
from loraparse.cli import options
from loraparse.cli.terminal import print_figures, printable
from loraparse.corpus.conllu import read_conllu
from loraparse.corpus.document import Document, Sentence
from loraparse.corpus.download import find_treebank
from loraparse.corpus.files import write_whole
from loraparse.corpus.spacing import join_forms
from loraparse.corpus.treebank import Split
from loraparse.errors import LoraparseError
from loraparse.pipeline import Pipeline
from loraparse.scoring.disagreements import Disagreement, disagreements
from loraparse.scoring.errors import differences
from loraparse.scoring.metrics import TREE_METRICS, Comparison, Counts, figures, summarize
from loraparse.scoring.significance import Difference

Report = Annotated[Path | None, Option(help="Write an error analysis to this HTML file.")]

logger = logging.getLogger(__name__)


def score(
    gold: Annotated[Path, Argument(help="The gold analysis, in CoNLL-U.")],
    system: Annotated[Path, Argument(help="Another analysis of the same text.")],
    against: Annotated[Path | None, Option(help="A second system's file, to compare with a paired bootstrap.")] = None,
    report: Report = None,
    diff: Annotated[bool, Option("--diff", help="List where the two files disagree, with the sentences.")] = False,
    as_json: options.Json = False,
) -> None:
    """Score one CoNLL-U file against another, as the CoNLL 2018 shared task does."""
    _check_report(report)
    if not (right := read_conllu(gold).sentences):
        raise LoraparseError(f"{gold} has no sentences.")
    files = _name_both(str(system), str(against) if against else None)
    systems = {name: [Comparison(right, read_conllu(path).sentences)] for name, path in files.items()}
    rows = {name: figures(comparison.counts()) for name, (comparison,) in systems.items()}
    title = "F1, with the words aligned through the text"
    result: dict[str, Any] = dict(rows[str(system)])
    if diff:
        result["diff"] = [_as_object(*each) for each in disagreements(systems[str(system)][0])]
        if not as_json:
            print("".join(map(_describe, result["diff"])) or "The files agree.\n\n", end="")
    _show(title, rows, systems, report, result if as_json else None)


def _as_object(sentence: Sentence, found: Sequence[Disagreement]) -> dict[str, Any]:
    return {
        "sent_id": sentence.get("sent_id"),
        "line": sentence.words[0].line,
        "text": join_forms(sentence.tokens),
        "disagreements": [each._asdict() for each in found],
    }


def _describe(entry: Mapping[str, Any]) -> str:
    """One sentence of `--diff`, for a terminal."""
    lines = [f"{entry['sent_id'] or 'Sentence'} (line {entry['line']}): {entry['text']}"]
    rows = [(f"{each['word']:>3} {printable(each['form'])}", each) for each in entry["disagreements"]]
    width = min(30, max(cell_len(word) for word, _ in rows))
    for word, each in rows:
        lines.append(f"{word}{' ' * (width - cell_len(word))}  {each['column']:<6}  {each['gold']} → {each['system']}")
    return printable("\n".join(lines)) + "\n\n"


def evaluate(
    treebanks: Annotated[list[str], Argument(metavar="TREEBANK", help="UD folders, CoNLL-U files or UD names.")],
    model: options.Model = None,
    parser: options.Parser = None,
    mode: Annotated[evaluation.Mode, Option(help="From raw text, or each stage on gold input.")] = "raw",
    split: Annotated[Split, Option(help="Which of a folder's files to use.")] = "test",
    until: options.Until = "UD",
    limit: Annotated[int | None, Option(min=1, help="Use only each treebank's first N sentences.")] = None,
    language: options.TreebankLanguage = None,
    data: options.Data = None,
    against: Annotated[str | None, Option(help="A second model, to compare with a paired bootstrap.")] = None,
    report: Report = None,
    predictions: Annotated[Path | None, Option(help="Save the trees in this folder, a file for each treebank.")] = None,
    enhanced: Annotated[bool, Option("--enhanced", help="Add enhanced dependencies, and give ELAS and EULAS.")] = False,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    dtype: options.Dtype = "auto",
    as_json: options.Json = False,
) -> None:
    """Run a model on treebanks and score it."""
    _check_report(report)
    if until != "UD" and mode == "raw":
        raise LoraparseError("--until goes with --mode stages.")
    gold: dict[str, list[Sentence]] = {}
    for treebank in (find_treebank(name, data=data, download=True) for name in treebanks):
        name = treebank.name if treebank.name not in (*gold, "average", "pooled") else str(treebank.path)
        gold[name] = treebank.sentences(split, language)[:limit]
        for sentence in gold[name]:  # gold input tells the model which treebank's conventions to follow
            sentence.set("treebank", treebank.name)
    saved = _prediction_files(predictions, gold, treebanks) if predictions else {}
    systems: dict[str, list[Comparison]] = {}
    rows: dict[str, dict[str, float]] = {}
    for name, path in _name_both(model or DEFAULT_MODEL, against).items():
        first = not systems
        pipeline = Pipeline.load(path, parser=parser if first else None, engine=engine, device=device, dtype=dtype)
        pipeline.wx, pipeline.ud = pipeline.wx if until != "LS" else None, pipeline.ud if until == "UD" else None
        if (report or against or predictions or enhanced) and not pipeline.ud:
            raise LoraparseError(
                f"--report, --against, --predictions and --enhanced need trees, and so the UD stage of {name}."
            )
        files = saved if first else {}
        counts, systems[name] = _run(pipeline, gold, mode, files, keep=bool(report or against), enhanced=enhanced)
        rows |= summarize(counts) if first else {f"pooled, {name}": summarize(counts)["pooled"]}
        pipeline.close()  # so that the second model has the device's memory
    title = f"F1 {evaluation.MODES[mode]} (--mode {mode})"
    if as_json:
        logger.info(title)
    _show(title, rows, systems, report, rows if as_json else None)


def _name_both(first: str, second: str | None) -> dict[str, str]:
    return {first: first} | ({second + " (again)" * (second == first): second} if second else {})


def _check_report(report: Path | None) -> None:
    if report and not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
        raise LoraparseError(f"Cannot write the report to {report}. Give an .html file in a folder that exists.")


def _prediction_files(folder: Path, gold: Iterable[str], given: Sequence[str]) -> dict[str, Path]:
    """Each treebank's file for `--predictions`. The names differ from UD's, so that no gold file is overwritten."""
    files = {name: folder / f"{Path(name).name}.predicted.conllu" for name in gold}
    if len(set(files.values())) < len(files) or {Path(name).resolve() for name in given} & set(
        map(Path.resolve, files.values())
    ):
        raise LoraparseError(
            "--predictions names its files after the treebanks, and two would be the same. Rename one."
        )
    folder.mkdir(parents=True, exist_ok=True)
    return files


def _run(
    pipeline: Pipeline,
    gold: Mapping[str, Sequence[Sentence]],
    mode: evaluation.Mode,
    saved: Mapping[str, Path],
    *,
    keep: bool,
    enhanced: bool,
) -> tuple[dict[str, Counts], list[Comparison]]:
    if mode == "raw" and not (pipeline.ls and pipeline.wx and pipeline.ud):
        raise LoraparseError(
            "Raw text needs all of LS, WX and UD. Use --mode stages, or put a baseline behind a model with --parser."
        )
    counts, comparisons = {}, []
    for name, sentences in tqdm(gold.items(), unit="treebank", disable=None, leave=False):
        counts[name], comparison = evaluation.evaluate(pipeline, sentences, mode, enhanced=enhanced)
        if enhanced and "ELAS" not in counts[name]:
            logger.warning(f"{name} has no enhanced dependencies, so it gets no ELAS or EULAS.")
        if comparison and name in saved:
            with write_whole(saved[name]) as stream:
                stream.write(Document("", list(comparison.system.sentences)).to_conllu())
        if keep and comparison:
            comparisons.append(comparison)
    if pipeline.ud and (notes := pipeline.ud.take_notes()):
        logger.info(", ".join(f"{name}: {share:.2f}%" for name, share in notes.items()))
    return counts, comparisons


def _show(
    title: str,
    rows: Mapping[str, Mapping[str, float]],
    systems: Mapping[str, Sequence[Comparison]],
    report: Path | None,
    as_json: dict[str, Any] | None,
) -> None:
    gains: dict[str, Difference] = {}
    if len(systems) > 1:
        first, second = systems.values()
        gains = differences(second, first, TREE_METRICS)
    if as_json is not None:
        print(json.dumps(as_json | ({"difference": {m: d._asdict() for m, d in gains.items()}} if gains else {})))
    else:
        print_figures(title, rows)
        if gains:
            print(f"\n{printable(' minus '.join(systems))}, by a paired bootstrap over sentences")
        for metric, gain in gains.items():
            print(f"{metric:<5}{gain.delta:+7.2f}  95% interval {gain.low:+.2f} to {gain.high:+.2f}  p = {gain.p:.4f}")
    if report:
        from loraparse.views.report import report as make_report

        with write_whole(report) as stream:
            stream.write(make_report(title, rows, systems, gains))
