"""Where downloaded treebanks and exported networks are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "loraparse"
    return Path(os.environ.get("LORAPARSE_CACHE") or default)
