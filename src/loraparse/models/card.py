"""A model folder's card, and publishing the folder on the Hugging Face Hub."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from loraparse.corpus.files import write_whole
from loraparse.errors import LoraparseError
from loraparse.models.folder import FOLDED_BASE
from loraparse.models.hub import network_errors
from loraparse.models.manifest import Description
from loraparse.models.summary import CARD, Summary, summarize
from loraparse.views.tables import Table, escape

_OURS = "<!-- loraparse rewrites this card after training. Delete this line to keep your changes. -->"
# Checkpoints, logs and corrections can hold training text, so they are not uploaded.
_PUBLISHED = [
    "README.md",
    "loraparse.json",
    "baseline.json",
    "scores.json",
    "*.safetensors",
    "*/*.json",
    "*/tables.zip",
]
_KEPT_BACK = ["checkpoints/*", "logs/*", ".*"]


def write_card(folder: Path, description: Description) -> None:
    """Write the card, unless the user has removed our marker line from the existing one."""
    path = folder / CARD
    if not path.exists() or _OURS.encode() in path.read_bytes():
        with write_whole(path) as stream:
            stream.write("\n\n".join(_blocks(summarize(folder, description), description)) + "\n")


def _blocks(summary: Summary, description: Description) -> Iterator[str]:
    base = summary.base_model if summary.revision else None  # any other is a path on this machine
    codes = sorted({language.code.partition("-")[0] for language in summary.languages if language.code})
    metadata = {"library_name": "loraparse", "tags": ["universal-dependencies"], "language": codes, "base_model": base}
    yield f"---\n{yaml.safe_dump({key: value for key, value in metadata.items() if value})}---\n{_OURS}"
    yield "# A loraparse model"
    facts = {
        "Base model": base or ("a local one" if summary.base_model else "none"),
        "Format": summary.format,
        "Stages": ", ".join(summary.stages),
        "Columns": ", ".join(summary.columns),
        "Languages": ", ".join(language.name for language in summary.languages),
        "Licence": "not stated; see the data's and the base model's",
    }
    yield "\n".join(f"- **{name}:** {escape(value)}" for name, value in facts.items())
    yield "Use it with `loraparse parse --model NAME`, where NAME is this folder or repository."
    yield "## Accuracy"
    scores = [
        [task, metric, f"{figure:.2f}"]
        for task, stage in description.stages.items()
        for metric, figure in stage.dev.items()
    ]
    if scores:
        yield "F1 on a sample of the dev data, with each stage on gold input."
    yield Table(["Stage", "Metric", "F1"], scores, 2).markdown() if scores else "It was not measured in training."
    yield "## Training data"
    yield "The annotations are the work of each treebank's contributors."
    rows = [
        [task, each.treebank, each.split, each.licence or "not stated", f"{each.words:,}"]
        for task, stage in description.stages.items()
        for each in stage.data
    ]
    yield Table(["Stage", "Treebank", "File", "Licence", "Words"], rows, 4).markdown()


def publish(folder: Path, description: Description, repository: str, *, public: bool = False) -> str:
    """Upload a model's folder, and return its address. A new repository is private unless `public` is set."""
    from huggingface_hub import HfApi

    base = description.base
    if base and not base.revision and Path(base.name) != (folder / FOLDED_BASE).resolve():
        raise LoraparseError(
            f"The base model {base.name} is a folder on this machine, so nobody else could use the model."
        )
    if not (folder / CARD).exists():
        write_card(folder, description)
    hub = HfApi()
    errors: tuple[type[Exception], ...] = (*network_errors(), ValueError)
    try:
        address = hub.create_repo(repository, private=not public, exist_ok=True)
        hub.upload_folder(
            repo_id=address.repo_id, folder_path=folder, allow_patterns=_PUBLISHED, ignore_patterns=_KEPT_BACK
        )
    except errors as error:
        cause = str(error).strip().partition("\n")[0]
        raise LoraparseError(
            f"Cannot publish to {repository} ({cause}). Check the name, and run `hf auth login`."
        ) from None
    return str(address)
