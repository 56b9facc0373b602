"""Finding models' files: in a folder, in the Hugging Face cache, or on the Hub."""

import json
from pathlib import Path

from loraparse.errors import LoraparseError, NotAtHandError
from loraparse.models.integrity import check_weights
from loraparse.models.manifest import BaseModelRef

_TOKENIZER = ["config.json", "tokenizer*", "special_tokens_map.json", "added_tokens.json", "vocab.json", "merges.txt"]
_WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]


def network_errors() -> tuple[type[Exception], ...]:
    """The exception types of a failed request. `huggingface_hub` also raises its HTTP library's, as for a proxy."""
    from huggingface_hub.errors import HfHubHTTPError

    return OSError, *(kind for kind in HfHubHTTPError.__mro__ if kind.__name__ == "HTTPError")


def split_revision(name: str) -> tuple[str, str | None]:
    """The repository and the revision in `owner/name@revision`. A path that exists is left whole."""
    repository, _, revision = name.partition("@")
    return (repository, revision) if revision and not Path(name).expanduser().exists() else (name, None)


def download(name: str, revision: str | None, patterns: list[str]) -> Path:
    """A repository's files that match the patterns, in the Hugging Face cache."""
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except errors.GatedRepoError:
        raise NotAtHandError(
            f"{name} is gated. Accept its licence at https://huggingface.co/{name}, then run `hf auth login`."
        ) from None
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise NotAtHandError(
            f"{name} is neither a folder nor a Hugging Face repository that you can read. Check the name and the "
            "revision; for a private or gated repository, run `hf auth login`."
        ) from None
    except network_errors() as error:
        cause = (str(error).strip() or repr(error)).splitlines()[0]
        raise NotAtHandError(
            f"{name} is not a folder, and could not be downloaded from Hugging Face. Check the name and the network; "
            f"for a gated model, accept its licence and run `hf auth login`. ({cause})"
        ) from None


def fetch_base(base: BaseModelRef, *, weights: bool = True) -> Path:
    """The base model's folder. The network is used only if the cache lacks something."""
    if Path(base.name).is_dir():
        folder = Path(base.name)
    elif (cached := _cached(base)) and not _missing(cached, weights):
        folder = cached
    else:
        folder = download(base.name, base.revision, _TOKENIZER + _WEIGHTS if weights else _TOKENIZER)
    if missing := _missing(folder, weights):
        raise LoraparseError(f"The base model {base.name} lacks {', '.join(missing)}. Only safetensors are loaded.")
    if weights:
        check_weights(folder)
    return folder


def _cached(base: BaseModelRef) -> Path | None:
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(base.name, "config.json", revision=base.revision)
    except errors.HFValidationError:
        return None
    return Path(config).parent if isinstance(config, str) else None


def _missing(folder: Path, weights: bool) -> list[str]:
    needed = {"config.json", "tokenizer.json", "tokenizer_config.json"}
    if weights:
        index = folder / "model.safetensors.index.json"
        needed |= (
            set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
        )
    return sorted(name for name in needed if not (folder / name).exists())


def pin(base: BaseModelRef) -> BaseModelRef:
    """The base model with an absolute path if it is a folder, or else with the commit hash of its revision."""
    folder = fetch_base(base, weights=False)
    if Path(base.name).is_dir():
        return BaseModelRef(name=str(folder.resolve()))
    return BaseModelRef(name=base.name, revision=folder.name)
