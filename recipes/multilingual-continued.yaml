# loraparse train --recipe multilingual-continued --continue-from runs/multilingual
#
# The default model's second step: another sample of the same data, retyped in other ways.
extends: multilingual

training:
  seed: 2

adapters:
  WX: {size_power: 0.25, epochs: 0.12}
  LS: {size_power: 0.25, epochs: 0.12, passage_tokens: 96}
