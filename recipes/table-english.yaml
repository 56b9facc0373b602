# loraparse train --recipe table-english
#
# The paper's format on a small model, to show that it learns. It is sized for a CPU.
extends: small-onepass
format: table
treebanks:
  - {name: UD_English-EWT, release: "2.16", most_words: 40}

limits: {passage_tokens: 128}

training:
  epochs: 1
  dropout: 0
  learning_rate: 1.5e-3
  final_rate: 0.02
  dev_every: 400

adapters:
  UD: {max_steps: 900, short_first: 0.5, compile: true}
  WX: {max_steps: 80}
  LS: {max_steps: 40}
