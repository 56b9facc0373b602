# loraparse train --recipe multilingual-fast --continue-from runs/multilingual-continued
#
# The default model's last step. It trains on, with shallower and so faster readings.
extends: multilingual

training:
  seed: 3
  reshape: true
  dev_every: 800

adapters:
  UD: {word_layers: 4, size_power: 0.5, epochs: 1.17, max_steps: 3200, learning_rate: 1.2e-3, warmup: 0.02}
  LS: {layers: 1, size_power: 0.25, epochs: 0.25, passage_tokens: 96}
  WX:
    spaced_layers: 0
    size_power: 0.25
    epochs: 0.8
    # Text with spaces is now the cheap part, and has the most to learn.
    weights: {UD_English-EWT: 4, UD_Chinese-GSD: 0.25, UD_Chinese-GSDSimp: 0.25, UD_Japanese-GSDLUW: 0.25,
              UD_Hebrew-IAHLTwiki: 0.5, UD_Arabic-PUD: 0.4, UD_Vietnamese-VTB: 0.4, UD_Thai-TUD: 0.4,
              UD_Coptic-Scriptorium: 0.3}
