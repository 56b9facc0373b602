"""A pipeline without a model, for tests of what is read and written. Run as a script, it is the command line."""

import re
from copy import deepcopy
from itertools import islice

from loraparse import Pipeline, Sentence, Word
from loraparse.corpus.document import make_token
from loraparse.corpus.spacing import make_valid, record_spacing


class StubPipeline:
    """Ends a sentence at a blank line, and at a full stop but that of "Dr.". Every word hangs from the first.

    A text with the word CRASH raises `MemoryError`, before any other text of its batch is returned.
    """

    def parse_many(self, documents, **_):
        documents = iter(documents)
        while batch := list(islice(documents, 3)):
            yield from list(self._parse_batch(batch))

    def _parse_batch(self, documents):
        for document in map(deepcopy, documents):
            if "CRASH" in document.text:
                raise MemoryError
            if document.sentences and not document.sentences[0].tokens:
                for line in document.sentences:
                    line.tokens = [make_token(line.text, line.start_char, [Word(1, line.text)])]
                record_spacing(document)
            elif document.sentences:
                make_valid(document)
            else:
                document.sentences = list(_sentences(document.text))
                record_spacing(document)
            for word in (word for sentence in document.sentences for word in sentence.words):
                word.upos, word.head, word.deprel = ("X", 0, "root") if word.id == 1 else ("X", 1, "dep")
                word.confidence = 0.5
            yield document


def _sentences(text):
    tokens = []
    for match in re.finditer(r"([^\s。]+。?|。)(\s*)", text):
        form, gap = match.groups()
        tokens.append(make_token(form, match.start(), [Word(len(tokens) + 1, form)]))
        if (form[-1] in ".。" and form != "Dr.") or gap.count("\n") > 1 or match.end() == len(text):
            start, end = tokens[0].start_char, tokens[-1].end_char
            yield Sentence(text[start:end], start, end, tokens)
            tokens = []


def install(monkeypatch, folder):
    monkeypatch.setattr(Pipeline, "load", lambda *_, **__: StubPipeline())
    monkeypatch.chdir(folder)


if __name__ == "__main__":
    from loraparse.cli import main

    Pipeline.load = lambda *_, **__: StubPipeline()
    main()
