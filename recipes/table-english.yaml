# loraparse train --recipe table-english
#
# The paper's format on a small model, to show that it learns. It is sized for a CPU. UD's learning rate stays constant
# until the cooldown, so the run can be ended once its dev scores suffice: resume it with `--set adapters.UD.stop_step=N`.
extends: small-onepass
format: table
prompts: short
treebanks:
  - {name: UD_English-EWT, release: "2.16", most_words: 50}

limits: {passage_tokens: 128}

training:
  rank: 32
  alpha: 32
  dropout: 0
  optimizer: muon
  epochs: 1
  learning_rate: 1.5e-3
  final_rate: 0
  dtype: int8
  compile: true
  checkpoint_every: 50
  dev_every: 200

adapters:
  UD: {epochs: 6, batches_per_step: 2, short_first: 0.05, warmup: 0.002, cooldown: 0.2, weight_decay: 0.02}
  WX: {max_steps: 400, cooldown: 0.5}
  LS: {max_steps: 150, cooldown: 0.5}
