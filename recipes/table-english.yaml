# loraparse train --recipe table-english
#
# The paper's format on a small model, to show that it learns.
extends: small
format: table
treebanks:
  - {name: UD_English-EWT, release: "2.16"}

training:
  batch_tokens: 8192
  compile: true
  save_dtype: float16
  checkpoint_every: 500
  dev_every: 500

adapters:
  LS: {epochs: 3}
  WX: {epochs: 2}
  UD: {epochs: 3}
