# accelerate launch --config_file recipes/accelerate/8-gpus.yaml train_lora.py --recipe paper-onepass --task WX
#
# The paper's model and data in our format. Its examples are a quarter as long, so a step has a quarter of the tokens.
extends: paper
format: onepass

training:
  batch_tokens: 2048
