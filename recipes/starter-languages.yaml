# loraparse train --recipe starter-languages --continue-from runs/starter
#
# The starter's second step. A batch of long passages has only one or two languages, which is too few to learn them from.
extends: starter

adapters:
  LS: {passage_tokens: 32, max_steps: 190, learning_rate: 1.2e-3, warmup: 0.05, seed: 2}
