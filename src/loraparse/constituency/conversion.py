"""Constituents to dependencies. Each phrase gets a head child, and its other children depend on that child."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from typing import Literal

from loraparse.constituency.grammar import Grammar, HeadRule, RelationRule
from loraparse.constituency.patterns import Site, is_among
from loraparse.constituency.preparation import remove_empty
from loraparse.constituency.tree import Node
from loraparse.corpus.annotation import universal
from loraparse.corpus.document import Sentence, Token, Word
from loraparse.corpus.spacing import join_forms
from loraparse.corpus.text import to_form

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", r"\/": "/", r"\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))

Kind = Literal["tag", "head", "relation"]


@dataclass
class Gap:
    """A construction that no rule covers."""

    kind: Kind
    construction: str
    first: str
    """The file and line of its first occurrence."""
    count: int = 0


class Converter:
    """Converts trees with one rule file, and counts the constructions that no rule covers. It always gives a tree."""

    def __init__(self, grammar: Grammar, *, universal_labels: bool = False) -> None:
        self.grammar = grammar
        self.universal_labels = universal_labels
        self._gaps: dict[tuple[Kind, str], Gap] = {}
        self._count = 0
        self._place = ""
        self._head_rules = cache(self._find_head_rules)
        self._relation_rules = cache(self._find_relation_rules)

    @property
    def gaps(self) -> list[Gap]:
        """The constructions that no rule has covered so far, the most frequent first."""
        return sorted(self._gaps.values(), key=lambda gap: -gap.count)

    def convert(self, tree: Node, source: str = "<text>") -> Sentence | None:
        """Convert a tree, or return `None` if it has only empty elements. Each other leaf becomes one word."""
        if not (spoken := remove_empty(tree)):
            return None
        self._place = f"{source}, line {tree.line}"
        sites, words = _lay_out(spoken)
        phrases = [site for site in sites if site.children]
        for phrase in phrases:
            phrase.head = head = self._choose_head(phrase)
            phrase.word_id, phrase.word, phrase.tag = head.word_id, head.word, head.tag
        for phrase in phrases:
            phrase.matches.clear()  # these cached matches were computed before all heads were known
        for leaf in (site for site in sites if not site.children):
            words[leaf.word_id - 1].upos = self._choose_tag(leaf)
        for phrase in phrases:
            self._attach_children(phrase, words)
        self._pass_on_dependents(sites, words)
        self._finish_labels(words)
        self._count += 1
        sentence = Sentence("", 0, 0, [Token(word.text, 0, 0, [word]) for word in words])
        sentence.set("sent_id", str(self._count))
        sentence.set("text", join_forms(sentence.tokens))
        if self.grammar.language:
            sentence.set("language", self.grammar.language)
        return sentence

    def _note(self, kind: Kind, construction: str) -> None:
        self._gaps.setdefault((kind, construction), Gap(kind, construction, self._place)).count += 1

    def _find_head_rules(self, label: str) -> list[HeadRule]:
        return [rule for key, rules in self.grammar.heads.items() if is_among(label, (*key.split(),)) for rule in rules]

    def _find_relation_rules(self, label: str) -> list[RelationRule]:
        return [rule for rule in self.grammar.relations if not rule.label or is_among(label, rule.label)]

    def _choose_tag(self, leaf: Site) -> str:
        upos = next((rule.upos for rule in self.grammar.tags if rule.fits(leaf)), None)
        if not upos:
            self._note("tag", leaf.label)
        return upos or "X"

    def _choose_head(self, phrase: Site) -> Site:
        children = phrase.children
        if len(children) == 1:
            return children[0]
        for rule in self._head_rules(phrase.label):
            pattern = rule.first or rule.last
            if pattern and (found := pattern.among(phrase)):
                return children[found[0 if rule.first else -1]]
        shown = [child.label for child in children[:12]] + ["..."] * (len(children) > 12)
        self._note("head", f"{phrase.label} -> {' '.join(shown)}")
        return next((child for child in children if any(map(str.isalnum, child.word))), children[0])

    def _attach_children(self, phrase: Site, words: list[Word]) -> None:
        assert phrase.head
        targets: dict[Site, Site] = {}
        for child in (child for child in phrase.children if child is not phrase.head):
            word = words[child.word_id - 1]
            for rule in self._relation_rules(child.label):
                if rule.fits(child) and (target := _find_target(rule, child, phrase)):
                    targets[child], word.deprel, word.upos = target, rule.deprel, rule.upos or word.upos
                    break
            else:
                targets[child] = phrase.head
                shown = "-".join([child.label, *child.functions])
                self._note("relation", f"{shown} in {phrase.label} headed by {phrase.head.label}")
        _break_cycles(targets, phrase.head)
        for child, target in targets.items():
            words[child.word_id - 1].head = target.word_id

    def _pass_on_dependents(self, sites: list[Site], words: list[Word]) -> None:
        rule = self.grammar.function_words
        for word in (words[word_id - 1] for word_id in dict.fromkeys(site.word_id for site in sites[::-1])):  # top down
            if word.head and universal(word.deprel or "") not in rule.keep:
                head = words[word.head - 1]
                if universal(head.deprel or "") in rule.relations:
                    word.head = head.head

    def _finish_labels(self, words: list[Word]) -> None:
        own = self.grammar.own_labels
        for word in words:
            if own:
                word.deprel = word.deprel or (own.unknown if word.head else own.root)
                if self.universal_labels:
                    word.misc, word.deprel = f"Relation={word.deprel}", own.universal.get(word.deprel)
            word.deprel = word.deprel or ("dep" if word.head else "root")


def _lay_out(tree: Node) -> tuple[list[Site], list[Word]]:
    """Build the tree's sites in post-order, and its words, which have no heads yet."""
    sites: list[Site] = []
    words: list[Word] = []
    parent: Site | None = None
    for node, entering in tree.walk():
        if not entering:
            assert parent
            sites.append(parent)
            parent = parent.parent
            continue
        site = Site(node.category, node.functions, parent, len(parent.children) if parent else 0)
        if parent:
            parent.children.append(site)
        if node.word is not None:
            form = _column(_ESCAPE.sub(lambda match: _ESCAPES[match.group()], node.word)) or "_"
            xpos = "_".join(_column(node.category).split()) or None
            words.append(Word(len(words) + 1, form, xpos=xpos, head=0, lemma=_column(node.lemma or "") or None))
            site.word_id, site.word, site.tag = len(words), form.lower(), site.label
        parent = site
    return sites, words


def _column(text: str) -> str:
    return to_form(text).strip()


def _find_target(rule: RelationRule, child: Site, phrase: Site) -> Site | None:
    if rule.to_next:
        found = rule.to_next.among(phrase)
        place = bisect_right(found, child.index)
    elif rule.to_previous:
        found = rule.to_previous.among(phrase)
        place = bisect_left(found, child.index) - 1
    else:
        return phrase.head
    return phrase.children[found[place]] if 0 <= place < len(found) else None


def _break_cycles(targets: dict[Site, Site], head: Site) -> None:
    """Where the rules make siblings depend on one another in a cycle, attach one of them to the phrase's head."""
    settled = {head}
    for site in targets:
        path = set()
        while site not in settled:
            if site in path:
                targets[site] = head
            path.add(site)
            site = targets[site]
        settled |= path
