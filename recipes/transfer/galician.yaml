# scripts/galician.sh runs/galician     (it makes the files named below, then runs this recipe)
#
# Parsing Galician with no Galician training data, after Garcia, Gómez-Rodríguez and Alonso.
extends: baseline/bilstm
tags: gold # as in the paper
dev: [] # there is no Galician to stop on
training: {max_steps: 1500}

experiment:
  treebanks: [UD_Galician-TreeGal]
  seeds: [1, 2, 3]
  conditions:
    es+pt: {train: [data/es.conllu, data/pt.conllu]}
    es: {train: [data/es.conllu]}
    pt: {train: [data/pt.conllu]}
    es+pt-adapted: {train: [data/es-adapted.conllu, data/pt-adapted.conllu]}
    es+pt-delex: {train: [data/es.conllu, data/pt.conllu], delexicalized: true}
