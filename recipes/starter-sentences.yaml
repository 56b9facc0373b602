# loraparse train --recipe starter-sentences --continue-from runs/starter-languages
#
# The starter's third step, for sentence ends in every script. Its passages are long enough to hold several.
extends: starter

adapters:
  LS: {passage_tokens: 96, max_steps: 320, optimizer: muon, dtype: int8, learning_rate: 8.0e-4, final_rate: 0, seed: 3,
       dev_every: 320}
