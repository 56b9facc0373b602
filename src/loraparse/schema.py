"""The base of everything that is read from a manifest, a recipe or a rule file."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Schema(BaseModel):
    """Immutable, and refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def list_problems(error: ValidationError) -> str:
    """All of a validation's faults, one a line."""
    faults = ((".".join(map(str, fault["loc"])) or "the file", fault["msg"]) for fault in error.errors())
    return "".join(f"\n  {place}: {message}" for place, message in faults)
