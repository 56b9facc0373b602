# loraparse train --recipe heads-english
#
# The `heads` format on the decoder that `table-english` and `starter` use, to compare the formats. It is sized for a CPU.
extends: small
base_model:
  name: HuggingFaceTB/SmolLM2-135M
  revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
treebanks:
  - {name: UD_English-EWT, release: "2.16"}

training:
  batch_tokens: 640
  dev_every: 500

adapters:
  LS: {layers: 2, epochs: 1, max_steps: 300}
  WX: {layers: 1, spaced_layers: 1, epochs: 1, max_steps: 300}
  UD: {layers: 18, rank: 32, alpha: 32, max_steps: 1000}
