# loraparse train --recipe gpu-24gb --treebank UD_Wolof-WTB --output runs/wolof
#
# Your own treebank on one 24 GB GPU, with gemma-2-9b in 4 bits. It needs the extra: pip install ".[qlora]"
extends: paper-heads
memory_gb: 20
treebanks: []

training:
  rank: 16
  alpha: 32
  learning_rate: 5.0e-4
  epochs: 4
  batches_per_step: 1
  quantize: true

experiment: {mixes: [LS, WX, UD], seeds: [1], groups: {}, reference: {}}
