"""Short commands and questions, made for training from the clauses of a treebank's trees."""

from collections.abc import Iterator, Sequence
from random import Random

from loraparse.analysis.imperatives import Imperative, imperatives
from loraparse.analysis.items import Arc, Words
from loraparse.corpus.annotation import split_features, universal

Tree = tuple[Words, list[Arc]]

_COMPLEMENTS = ("obj", "iobj", "obl", "advmod", "xcomp", "compound")
_LONGEST_CLAUSE = 9
_THIRD_SINGULAR = {"Person=3", "Number=Sing"}
_REPLACED = ("Mood=", "Tense=", "Person=", "Number=")
_KEEPS_TENSE = ("French", "Italian")  # their treebanks give imperatives Tense=Pres
_DROPS_SUBJECTS = ("Spanish", "Portuguese", "Catalan", "Italian", "Polish", "Czech")
_FRENCH_OBJECTS = {"me": "moi", "m'": "moi", "te": "toi"} | {w: w for w in ("le", "la", "les", "lui", "leur", "nous")}
_FRENCH_SUBJECTS = ("tu", "il", "elle", "on", "nous", "vous", "ils", "elles")


def subtrees(arcs: Sequence[Arc]) -> list[list[int]]:
    """For each word, the indexes of the words in its subtree, in order."""
    below: list[list[int]] = [[] for _ in arcs]
    for index in range(len(arcs)):
        node = index + 1
        while node:
            below[node - 1].append(index)
            node = arcs[node - 1].head
    return below


def excerpt(item: Words, arcs: Sequence[Arc], kept: Sequence[int]) -> Tree:
    """The words at these indexes, in this order, as a sentence. The one whose head is left out becomes the root."""
    ids = {index + 1: number for number, index in enumerate(kept, 1)}
    answer = [
        arc._replace(head=ids[arc.head]) if arc.head in ids else arc._replace(head=0, relation="root")
        for arc in (arcs[index] for index in kept)
    ]
    return item._replace(forms=[item.forms[index] for index in kept]), answer


def everyday_clauses(item: Words, arcs: list[Arc], random: Random) -> Iterator[Tree]:
    """The commands and French inverted questions that a tree's verbs allow.

    In a language that drops subjects, a verb that gives no command gives a statement, so that the model does not take
    every sentence that starts with a verb for a command.
    """
    verbs = [index for index, arc in enumerate(arcs) if arc.upos == "VERB" and "Mood=Ind" in (arc.feats or "")]
    below = subtrees(arcs) if verbs else []
    for verb in verbs:
        if not (clause := _verb_and_complements(arcs, below, verb)):
            continue
        form, lemma = item.forms[verb].lower(), arcs[verb].lemma or ""
        features = set(split_features(arcs[verb].feats))
        # The future of a Russian perfective verb has the endings of the present.
        tenses = {"Tense=Pres", "Tense=Fut"} if item.language == "Russian" else {"Tense=Pres"}
        is_present = features >= _THIRD_SINGULAR and bool(features & tenses)
        before = item.forms[verb - 1].lower() if verb and arcs[verb - 1].head == verb + 1 else ""
        if item.language == "French" and before in _FRENCH_SUBJECTS and "subj" in arcs[verb - 1].relation:
            glide = "-t" * (before[0] in "ieo" and form.endswith(("a", "e")))
            yield _finish(_with_enclitic(item, arcs, clause, f"{glide}-{before}"), "?")
        elif is_present and (options := imperatives(item.language, form, lemma)):
            has_object = item.language == "French" and before in _FRENCH_OBJECTS and arcs[verb - 1].upos == "PRON"
            tree = excerpt(item, arcs, clause)
            tree = _with_enclitic(item, arcs, clause, f"-{_FRENCH_OBJECTS[before]}") if has_object else tree
            yield _finish(_as_command(tree, random.choice(options)), random.choice("..!"))
        elif item.language in _DROPS_SUBJECTS and random.random() < 0.3:
            yield _finish(excerpt(item, arcs, clause), ".")


def _verb_and_complements(arcs: Sequence[Arc], below: list[list[int]], verb: int) -> list[int]:
    """The verb with the complements after it, if they make a short clause without punctuation that has an object."""
    children = [index for index, arc in enumerate(arcs) if arc.head == verb + 1]
    kept = [child for child in children if child > verb and universal(arcs[child].relation) in _COMPLEMENTS]
    words = [verb, *sorted(index for child in kept for index in below[child])]
    plain = words[0] == min(words) and all(arcs[index].upos != "PUNCT" for index in words)
    has_object = any(arcs[child].relation == "obj" for child in kept)
    return words if has_object and plain and len(words) <= _LONGEST_CLAUSE else []


def _with_enclitic(item: Words, arcs: Sequence[Arc], clause: list[int], form: str) -> Tree:
    """The clause, with the pronoun before its verb moved behind it and given this form."""
    verb, *rest = clause
    words, answer = excerpt(item, arcs, [verb, verb - 1, *rest])
    return words._replace(forms=[words.forms[0], form, *words.forms[2:]]), answer


def _as_command(tree: Tree, imperative: Imperative) -> Tree:
    item, (verb, *rest) = tree
    features = [feature for feature in split_features(verb.feats) if not feature.startswith(_REPLACED)]
    features += ["Mood=Imp", f"Number={imperative.number}", f"Person={imperative.person}"]
    features += ["Tense=Pres"] * (item.language in _KEEPS_TENSE)
    xpos = {"VVFIN": "VVIMP", "V": "V", "VBC": "VBC"}.get(verb.xpos or "")  # other tags would state the mood wrongly
    verb = verb._replace(feats="|".join(sorted(features, key=str.lower)), xpos=xpos)
    return item._replace(forms=[imperative.form, *item.forms[1:]]), [verb, *rest]


def _finish(tree: Tree, mark: str) -> Tree:
    """Capitalize the verb, which is the first word, and end the sentence with this mark."""
    item, arcs = tree
    first, *rest = item.forms
    features = "PunctType=Peri" if item.language == "Catalan" and mark == "." else None
    stop = Arc("PUNCT", 1, "punct", lemma=mark, feats=features)
    return item._replace(forms=[first.capitalize(), *rest, mark]), [*arcs, stop]
