# scripts/faroese.sh runs/faroese few-shot     (it makes the files named below, then runs this recipe)
#
# Adding three relatives, as they are and with Faroese inflection, to 100 Faroese sentences.
extends: baseline/bilstm
encoding: 2planar
tags: none
dev: [] # whoever has 100 sentences has no dev file
training: {max_steps: 1500}

experiment:
  treebanks: [UD_Faroese-FarPaHC]
  seeds: [1, 2, 3]
  sizes: [100]
  conditions:
    with-relatives: {train: [{weight: 5}, data/relatives.conllu]}
    with-inflected: {train: [{weight: 5}, data/relatives-inflected.conllu]}
    alone: {}
