"""Where the data that ships with the package lies."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout, at its root.
_ROOT = _PACKAGE if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parents[1]

PROMPTS = _ROOT / "prompts"
RECIPES = _ROOT / "recipes"
MODELS = {name: _PACKAGE / "models" / name for name in ("multilingual", "starter")}
DEFAULT_MODEL = "multilingual"
