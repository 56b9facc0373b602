# loraparse train --recipe starter-all
#
# A starter that parses all the languages it identifies, sized for one large GPU. It has not been trained. The ranks add
# up to what fits in 40 MB.
base_model:
  name: HuggingFaceTB/SmolLM2-135M
  revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
format: onepass

training:
  learning_rate: 1.5e-3
  final_rate: 0.02
  weight_decay: 0.05
  dropout: 0.1
  batch_tokens: 16384
  compile: true
  save_dtype: float16
  checkpoint_every: 1000
  dev_every: 1000

adapters:
  LS: {rank: 8, alpha: 16, epochs: 3}
  WX: {rank: 20, alpha: 40, epochs: 7}
  UD: {rank: 32, alpha: 64, epochs: 13}

treebanks:
  - {name: UD_Armenian-ArmTDP, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: 0.8}
  - {name: UD_Belarusian-HSE, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Bororo-BDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Chinese-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: 0.8}
  - {name: UD_Chinese-GSDSimp, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: 0.8}
  - {name: UD_Croatian-SET, release: "2.18", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Czech-CAC, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Danish-DDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Dutch-Alpino, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_English-EWT, release: "2.16", licence: CC BY-SA 4.0, weight: 0.7}
  - {name: UD_Finnish-TDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_French-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_German-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: 1.3}
  - {name: UD_Haitian_Creole-Adolphe, release: "2.18", licence: CC BY-SA 4.0, weight: 0.35}
  - {name: UD_Hebrew-IAHLTwiki, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Icelandic-GC, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Indonesian-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Irish-IDT, release: "2.6", licence: CC BY-SA 3.0, weight: 0.5}
  - {name: UD_Japanese-GSDLUW, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: 1.3}
  - {name: UD_Korean-Kaist, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: 0.7}
  - {name: UD_Latvian-LVTB, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: 0.7}
  - {name: UD_Lithuanian-ALKSNIS, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Naija-NSC, release: "2.17", licence: CC BY-SA 4.0, weight: 0.25}
  - {name: UD_Norwegian-Nynorsk, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Persian-PerDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Portuguese-Bosque, release: "2.16", licence: CC BY-SA 4.0, weight: 0.2}
  - {name: UD_Portuguese-Porttinari, release: "2.18", licence: CC BY 4.0, train_on: dev}
  - {name: UD_Romanian-RRT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Russian-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: 1.3}
  - {name: UD_Scottish_Gaelic-ARCOSG, release: "2.14", licence: CC BY-SA 4.0, weight: 0.4}
  - {name: UD_Serbian-SET, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Sindhi-Isra, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Slovak-SNK, release: "2.18", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Slovenian-SSJ, release: "2.18", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Spanish-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Swedish-Talbanken, release: "2.17", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Thai-TUD, release: "2.17", licence: CC BY-SA 4.0, weight: 0.4}
  - {name: UD_Turkish-BOUN, release: "2.18", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Ukrainian-ParlaMint, release: "2.16", licence: CC BY-SA 4.0, train_on: dev}
  - {name: UD_Western_Armenian-ArmTDP, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: 0.8}
