"""A short way to write a sentence with its tree in a test."""

from loraparse import parse_conllu


def document(text, language=None):
    """One sentence, from words written as form/UPOS/head/relation, then perhaps /feats and /lemma.

    `du=2` starts a multiword token of two words. A form that ends in `~` has no space after it.
    """
    rows, number = [f"# language = {language}"] * bool(language), 0
    for entry in text.split():
        form, *columns = entry.split("/")
        form, misc = form.removesuffix("~"), "SpaceAfter=No" if form.endswith("~") else "_"
        if not columns:
            form, _, size = form.partition("=")
            rows.append(f"{number + 1}-{number + int(size)}\t{form}" + "\t_" * 7 + f"\t{misc}")
            continue
        number += 1
        upos, head, relation, feats, lemma = [*columns, "", ""][:5]
        cells = (number, form, lemma or form.lower(), upos, "_", feats or "_", head, relation, "_", misc)
        rows.append("\t".join(map(str, cells)))
    return parse_conllu("\n".join([*rows, "", ""]))
