"""Reading the JSON file that describes a saved folder, from this release or an earlier one."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from loraparse.corpus.files import read_text
from loraparse.errors import LoraparseError
from loraparse.schema import Schema, list_problems

_Saved = TypeVar("_Saved", bound=Schema)


def read_saved(path: Path, schema: type[_Saved], missing: str, remedy: str) -> _Saved:
    """The file's content. The schema's default `format_version` is the newest, and its validators migrate older ones.

    `missing` is the whole message for a file that is not there, and `remedy` says what to do about a damaged one.
    """
    if not path.is_file():
        raise LoraparseError(missing)
    try:
        content = json.loads(read_text(path))
        found, newest = content["format_version"], schema.model_fields["format_version"].default
        if found > newest:
            raise LoraparseError(
                f"{path.parent} was saved by a newer loraparse (format_version {found}; this release reads {newest}). "
                "Upgrade loraparse."
            )
        return schema.model_validate(content).model_copy(update={"format_version": newest})
    except ValidationError as error:
        raise LoraparseError(f"{path} is damaged. {remedy}{list_problems(error)}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise LoraparseError(f"{path} is damaged ({type(error).__name__}: {error}). {remedy}") from None
