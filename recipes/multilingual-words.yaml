# loraparse train --recipe multilingual-words --continue-from runs/multilingual-fast --task WX
#
# The default model's last step: WX's deep reading, on the treebanks whose spaces do not show their words. Chinese has
# had enough passes by now, and loses accuracy with many more.
extends: multilingual-fast

adapters:
  WX: {spaced_layers: 0, size_power: 1, epochs: 1, learning_rate: 1.2e-3, warmup: 0.05, seed: 4, weights: {}}

treebanks:
  - {name: UD_Arabic-PUD, release: "2.17", licence: CC BY-SA 3.0, weight: 2}
  - {name: UD_Chinese-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: 0.9}
  - {name: UD_Chinese-GSDSimp, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: 0.9}
  - {name: UD_Coptic-Scriptorium, release: "2.16", licence: CC BY 4.0, train_on: train+dev, weight: 0.5}
  - {name: UD_Hebrew-IAHLTwiki, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: 5}
  - {name: UD_Hebrew-IAHLTknesset, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: 2}
  - {name: UD_Japanese-GSDLUW, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: 1.5}
  - {name: UD_Thai-TUD, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: 0.3}
  - {name: UD_Vietnamese-VTB, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: 1}
