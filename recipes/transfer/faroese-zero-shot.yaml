# scripts/faroese.sh runs/faroese zero-shot     (it makes the files named below, then runs this recipe)
#
# Parsing Faroese after training on one relative, as it is and with Faroese inflection.
extends: baseline/bilstm
encoding: 2planar
tags: none # with no Faroese to train on, there is no Faroese tagger either
dev: []
training: {max_steps: 800}

experiment:
  treebanks: [UD_Faroese-FarPaHC]
  seeds: [1, 2, 3]
  conditions:
    nynorsk: {train: [data/Norwegian-Nynorsk.conllu]}
    nynorsk-inflected: {train: [data/Norwegian-Nynorsk-inflected.conllu]}
    swedish: {train: [data/Swedish-Talbanken.conllu]}
    swedish-inflected: {train: [data/Swedish-Talbanken-inflected.conllu]}
    icelandic: {train: [data/Icelandic-GC.conllu]}
    icelandic-inflected: {train: [data/Icelandic-GC-inflected.conllu]}
