# loraparse train --recipe gpu-24gb --treebank UD_Wolof-WTB --output runs/wolof
#
# Your own treebank on one 24 GB GPU. gemma-2-9b's weights alone take 18.5 GB, so this uses its smaller sibling.
base_model: google/gemma-2-2b
format: onepass
memory_gb: 20

training:
  rank: 16
  alpha: 32
  learning_rate: 5.0e-4
  epochs: 4
  batch_tokens: 2048
  checkpoint_activations: true
