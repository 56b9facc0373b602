"""UD in `table`: a row of index, UPOS, head and relation for each word, and optionally lemma and features."""

from collections.abc import Iterable, Iterator, Sequence

from loraparse.analysis.guidelines import conform
from loraparse.analysis.items import Arc, Words
from loraparse.analysis.relations import ROOT, fixed_tree_labels, seen_tree_labels
from loraparse.analysis.spec import Limits, TaskSpec
from loraparse.analysis.tables import Tables
from loraparse.analysis.vocabulary import Vocabulary
from loraparse.corpus.annotation import split_features
from loraparse.corpus.text import show, show_word, split_pieces, to_form, visible
from loraparse.engines.protocol import Decoder, Engine
from loraparse.formats.table.base import TableTask, Unknown, row
from loraparse.formats.table.writer import Writer
from loraparse.formats.wording import SAVED_DEFAULTS, split_template

_INNER_SPACE = "\xa0"  # stands for a space in a lemma, which the model may not write
_SPARE_TOKENS = 12  # a lemma may take this many model tokens more than its word has bytes


def _feats_cell(arc: Arc) -> str:
    return "|".join(sorted(split_features(arc.feats), key=str.lower)) or "_"


class TableUD(TableTask[Words, list[Arc]]):
    columns = ("UPOS", "HEAD", "DEPREL")
    placeholders = frozenset({"language", "count", "text", "rows"})

    def __init__(self, spec: TaskSpec, vocabulary: Vocabulary, tables: Tables) -> None:
        super().__init__(spec, vocabulary, tables)
        wording = SAVED_DEFAULTS | spec.wording
        self._row = split_template(wording["row"], frozenset({"index", "form"}), "The prompt's row")

    @classmethod
    def fixed_labels(cls, languages: Sequence[str], limits: Limits) -> Iterator[tuple[str, str, str]]:
        return fixed_tree_labels(languages)

    @classmethod
    def seen_labels(cls, pairs: Iterable[tuple[Words, list[Arc]]]) -> Iterator[tuple[str, str, str]]:
        for item, arcs in pairs:
            yield from seen_tree_labels([(item, arcs)])
            if any(arc.lemma for arc in arcs):
                yield "lemma", item.language, "known"
            if any(arc.feats for arc in arcs):
                yield from (("feats", item.language, f"{arc.upos} {_feats_cell(arc)}") for arc in arcs)

    def _has(self, field: str, language: str) -> bool:
        """Whether the language's rows have this optional column."""
        return language in self.spec.labels.get(field, {})

    def answer_tokens(self, item: Words) -> int:
        return (11 + 3 * self._has("lemma", item.language) + 14 * self._has("feats", item.language)) * len(item.forms)

    def _word_row(self, index: int, form: str) -> Iterator[str]:
        """One word's row of the prompt, as the strings that are encoded one by one."""
        values = {"index": str(index), "form": show_word(form), None: ""}
        for literal, name in self._row:
            # A space is encoded with the value after it, so that a word has the same tokens as in running text.
            space = " " if literal.endswith(" ") else ""
            yield from (literal.removesuffix(space), space + values[name])

    def prompt(self, item: Words) -> list[int]:
        rows = (cell for index, form in enumerate(item.forms, 1) for cell in self._word_row(index, form))
        return self.fill(
            language=self.encode(item.language),
            count=self.encode(str(len(item.forms))),
            text=self.encode(show(split_pieces(item.text))),
            rows=self.encode(*rows),
        )[0]

    def cells(self, item: Words, answer: list[Arc]) -> Iterator[str]:
        has_feats = any(arc.feats for arc in answer)
        for index, arc in enumerate(answer, 1):
            optional = {
                "lemma": arc.lemma.replace(" ", _INNER_SPACE) if arc.lemma else Unknown("_"),
                "feats": _feats_cell(arc) if has_feats else Unknown("_"),
            }
            cells = (cell for field, cell in optional.items() if self._has(field, item.language))
            yield from row(index, arc.upos, arc.head, arc.relation, *cells)

    def _feats(self, language: str, upos: str) -> list[str]:
        """The feature bundles that this UPOS had in the training data."""
        return [
            label.partition(" ")[2] for label in self.labels("feats", language) if label.startswith(f"{upos} ")
        ] or ["_"]

    def run(self, engine: Engine, adapter: str | None, items: Sequence[Words]) -> list[list[Arc]]:
        trees = zip(items, super().run(engine, adapter, items), strict=True)
        return [conform(tree, item.forms, None, language=item.language) for item, tree in trees]

    def decoder(self, item: Words) -> Decoder[list[Arc]]:
        writer = Writer(self.vocabulary, self.prompt(item))
        relations = [relation for relation in self.labels("relation", item.language) if relation != ROOT]
        # Where each node's chain of heads ends so far. A word may not take a head whose chain ends at itself; with no
        # cycles, some word has to take the root.
        tops = list(range(len(item.forms) + 1))
        rooted = False
        has_lemma, has_feats = self._has("lemma", item.language), self._has("feats", item.language)
        answer = []
        for index in range(1, len(tops)):
            writer.write(str(index), "\t")
            upos = yield from writer.choose(self.labels("upos"), then="\t")
            writer.probability = 1.0
            heads = (str(head) for head, top in enumerate(tops) if top != index and (head or not rooted))
            head = int((yield from writer.choose(heads, then="\t")))
            relation = yield from writer.choose(
                relations if head else [ROOT], then="\t" if has_lemma or has_feats else "\n"
            )
            arc = Arc(upos, head, relation, writer.probability)
            if has_lemma:
                most = len(show_word(item.forms[index - 1]).encode()) + _SPARE_TOKENS
                lemma = yield from writer.compose(most, then="\t" if has_feats else "\n")
                arc = arc._replace(lemma=to_form(lemma).strip() if visible(lemma) and lemma != "_" else None)
            if has_feats:
                feats = yield from writer.choose(self._feats(item.language, upos), then="\n")
                arc = arc._replace(feats=None if feats == "_" else feats)
            answer.append(arc)
            tops = [tops[head] if top == index else top for top in tops]
            rooted = rooted or not head
        return answer
