# loraparse train --recipe small --continue-from multilingual --treebank UD_Galician-TreeGal --output runs/galician
#
# Your own treebank on a laptop. Without --continue-from, it starts from the base model.
base_model:
  name: FacebookAI/xlm-roberta-base
  revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
format: heads

limits: {passage_tokens: 192}

training:
  rank: 16
  alpha: 16
  dropout: 0
  optimizer: muon
  learning_rate: 1.5e-3
  final_rate: 0
  epochs: 4
  batch_tokens: 768
  dtype: int8
  checkpoint_every: 100
  dev_every: 100

adapters:
  LS: {layers: 2, epochs: 2}
  WX: {layers: 6, spaced_layers: 1}
  UD: {layers: 8}
