# loraparse treebank relabel TREEBANK --rules reflexives-to-expl
#
# Each word gets the `deprel` or `upos` of the first rule whose `where` matches it. `where` may list forms, lemmas, tags
# and relations, of which the word must have one each, and features, of which it must have all.
relabel:
  # Garcia, Gómez-Rodríguez and Alonso's rule. Treebanks have since adopted `expl`, so it changes few words.
  - where: {upos: PRON, feats: Reflex=Yes, deprel: obj iobj}
    deprel: expl
  # Galician-TreeGal does not divide `expl` into subtypes.
  - where: {upos: PRON, deprel: expl}
    deprel: expl
  # Portuguese-Bosque does not mark `Reflex`, and makes impersonal "se" a subject.
  - where: {upos: PRON, form: se, deprel: nsubj obj iobj}
    deprel: expl
