"""Checking downloaded weights against the Hub's checksums. Damaged weights of the right size would load in silence."""

import hashlib
import re
from functools import partial
from pathlib import Path

from loraparse.corpus.cache import cached
from loraparse.errors import LoraparseError


def check_weights(folder: Path) -> None:
    """Check each weights file once, and again whenever its size or its time of modification changes.

    In the Hugging Face cache, such a file is a link to a blob that is named by the Hub's SHA-256 of it. Any other
    folder has no checksums to compare with.
    """
    for path in sorted(folder.glob("*.safetensors")):
        blob = path.resolve()
        if blob.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", blob.name):
            stamp = f"{blob.name[:32]}-{blob.stat().st_size}-{blob.stat().st_mtime_ns}"
            with cached(f"checked/{stamp}", partial(_compare, path, blob)):
                pass


def _compare(path: Path, blob: Path, _: Path) -> None:
    with blob.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != blob.name:
            raise LoraparseError(
                f"The base model's {path.name} is damaged: it does not have the Hub's checksum. Delete {blob}, and run "
                "this again to download it anew."
            )
