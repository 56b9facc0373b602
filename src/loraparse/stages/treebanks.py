"""Settling whose conventions each sentence follows, where a model has learnt several treebanks of its language."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from loraparse.analysis.spec import current_name
from loraparse.errors import LoraparseError
from loraparse.stages.drafts import Draft


def known_name(name: str, known: Mapping[str, str]) -> str:
    """The model's name for a treebank that the user names in any letter case, with or without `UD_`."""
    if name in known:
        return name
    wanted = name.strip().lower().removeprefix("ud_")
    if found := next((each for each in known if each.lower().removeprefix("ud_") == wanted), None):
        return found
    if not known:
        raise LoraparseError(f"The model cannot follow {name}: only the heads format tells treebanks apart.")
    current = [each for each in known if each == current_name(each)]
    alike = [each for each in current if wanted.partition("-")[0] == each.lower().removeprefix("ud_").partition("-")[0]]
    close = alike or get_close_matches(name, current, cutoff=0.8)
    hint = f"Did you mean {' or '.join(close)}? " if close else ""
    raise LoraparseError(
        f"The model has not learnt the treebank {name!r}. {hint}`loraparse info --language LANGUAGE` lists those "
        "that it has."
    )


def select_treebanks(wanted: str | Iterable[str], known: Mapping[str, str]) -> dict[str, str]:
    """The treebanks that the caller names, by their languages. Commas separate several."""
    chosen: dict[str, str] = {}
    for given in ",".join([wanted] if isinstance(wanted, str) else wanted).split(","):
        name = known_name(given, known)
        if chosen.setdefault(known[name], name) != name:
            raise LoraparseError(f"{chosen[known[name]]} and {name} are both {known[name]}. Name one of them.")
    return chosen


def check_stated_treebanks(drafts: Sequence[Draft], known: Mapping[str, str]) -> None:
    """A `# treebank` comment must name one of the model's, and gives its language to a sentence that states none."""
    for draft in drafts if known else ():
        if draft.treebank:
            draft.treebank = known_name(draft.treebank, known)
            draft.language = draft.language or known[draft.treebank]
