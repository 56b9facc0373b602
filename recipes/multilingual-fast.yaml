# loraparse train --recipe multilingual-fast --continue-from runs/multilingual-continued --task WX --task UD
#
# The default model's third step. It trains on, with shallower and so faster readings. LS stays as it is, since with one
# layer it ends more sentences at abbreviations.
extends: multilingual

training:
  seed: 3
  reshape: true
  dev_every: 800

adapters:
  UD: {word_layers: 4, size_power: 0.5, epochs: 1.17, max_steps: 3200, learning_rate: 1.2e-3, warmup: 0.02}
  WX:
    spaced_layers: 0
    size_power: 0.25
    epochs: 0.8
    # Only the reading of text with spaces is trained here.
    weights: {UD_English-EWT: 4, UD_Arabic-PUD: 0, UD_Chinese-GSD: 0, UD_Chinese-GSDSimp: 0, UD_Coptic-Scriptorium: 0,
              UD_Hebrew-IAHLTknesset: 0, UD_Hebrew-IAHLTwiki: 0, UD_Japanese-GSDLUW: 0, UD_Thai-TUD: 0,
              UD_Vietnamese-VTB: 0}
