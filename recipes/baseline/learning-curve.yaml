# loraparse experiment baseline/learning-curve
#
# The thesis's first experiment on one treebank and a short schedule, for a CPU.
extends: baseline/bilstm

experiment:
  treebanks: [UD_English-EWT]
  encodings: [pos, bracket, 2planar, arc-hybrid, covington]
  tags: [gold, predicted, none]
  sizes: [100, 500, 1000, 5000, 10000]
