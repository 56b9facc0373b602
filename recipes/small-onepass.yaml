# loraparse train --recipe small-onepass --treebank UD_Wolof-WTB --output runs/wolof
#
# Your own treebank on a laptop, in a format that vLLM can serve.
base_model:
  name: HuggingFaceTB/SmolLM2-135M
  revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
format: onepass

training:
  rank: 16
  alpha: 32
  learning_rate: 1.0e-3
  epochs: 3
  batch_tokens: 1024
  checkpoint_every: 100
  dev_every: 100
