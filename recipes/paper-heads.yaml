# accelerate launch --config_file recipes/accelerate/8-gpus.yaml train_lora.py --recipe paper-heads
#
# The paper's model, data and grid in the heads format, with lemmas and features. A word takes about a twentieth of
# table's tokens, so a step has fewer. The numbers of layers are in the proportion that suits xlm-roberta-base.
extends: paper
format: heads
memory_gb: 30

limits: {passage_tokens: 512}

training:
  batch_tokens: 2048

adapters:
  LS: {layers: 7}
  WX: {layers: 21, spaced_layers: 4}
  UD: {layers: 28}
