# loraparse baseline train --recipe encoder --treebank UD_English-EWT --output runs/english-encoder
#
# A pretrained multilingual encoder with LoRA. To train it in full, set `rank: 0` and a learning rate near 5e-5.
network: encoder
encoding: 7bit
tags: none

encoder:
  name: FacebookAI/xlm-roberta-base
  revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
  layers: 8 # of 12, to save a third of the time
  rank: 16

training:
  epochs: 8
  max_steps: 1600
  learning_rate: 1.5e-3
  weight_decay: 0.01
  warmup: 0.05
  dev_every: 400
  dev_sentences: 300
  patience: 3
