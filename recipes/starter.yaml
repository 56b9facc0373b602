# loraparse train --recipe starter
#
# The bundled starter model, sized for two CPU cores. It identifies the paper's languages but Estonian, whose treebank
# forbids commercial use, and parses eight of them. Most learn from their treebank's dev file alone. The weights even
# out the tokens that each language gets, and UD stops after about 70% of one pass. LS has short passages, so that each
# batch holds many languages.
base_model:
  name: HuggingFaceTB/SmolLM2-135M
  revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
format: onepass

training:
  rank: 16
  alpha: 32
  dropout: 0
  epochs: 1
  learning_rate: 1.5e-3
  final_rate: 0.02
  batch_tokens: 1024
  save_dtype: float16
  checkpoint_every: 100
  dev_every: 400

adapters:
  LS: {max_steps: 990, passage_tokens: 96, optimizer: muon, dtype: int8, learning_rate: 8.0e-4, final_rate: 0, seed: 3,
       dev_every: 320}
  WX: {}
  UD: {max_steps: 1700, warmup: 0.044, compile: true}

treebanks:
  - {name: UD_Armenian-ArmTDP, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.07}}
  - {name: UD_Belarusian-HSE, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.049}}
  - {name: UD_Bororo-BDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.147}}
  - {name: UD_Chinese-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.308, WX: 0.17, UD: 0.4}}
  - {name: UD_Chinese-GSDSimp, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.308, WX: 0.28, UD: 0.7}}
  - {name: UD_Croatian-SET, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.091}}
  - {name: UD_Czech-CAC, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.147}}
  - {name: UD_Danish-DDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.217}}
  - {name: UD_Dutch-Alpino, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.189}}
  - {name: UD_English-EWT, release: "2.16", licence: CC BY-SA 4.0,
     weight: {LS: 0.21, WX: 0.48, UD: 1}}
  - {name: UD_Finnish-TDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.084}}
  - {name: UD_French-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.133, WX: 0.19, UD: 0.8}}
  - {name: UD_German-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.357, WX: 0.44, UD: 2.5}}
  - {name: UD_Haitian_Creole-Adolphe, release: "2.18", licence: CC BY-SA 4.0, weight: {LS: 0.049}}
  - {name: UD_Hebrew-IAHLTwiki, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.14}}
  - {name: UD_Icelandic-GC, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.168}}
  - {name: UD_Indonesian-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.161}}
  - {name: UD_Irish-IDT, release: "2.6", licence: CC BY-SA 3.0, weight: {LS: 0.049}}
  - {name: UD_Japanese-GSDLUW, release: "2.18", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.301, WX: 0.39, UD: 1.2}}
  - {name: UD_Korean-Kaist, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.035}}
  - {name: UD_Latvian-LVTB, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.049}}
  - {name: UD_Lithuanian-ALKSNIS, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.147}}
  - {name: UD_Naija-NSC, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 0.028}}
  - {name: UD_Norwegian-Nynorsk, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.07}}
  - {name: UD_Persian-PerDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.042}}
  - {name: UD_Portuguese-Porttinari, release: "2.18", licence: CC BY 4.0, train_on: dev,
     weight: {LS: 0.315, WX: 0.39, UD: 1.5}}
  - {name: UD_Romanian-RRT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.119}}
  - {name: UD_Russian-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.147, WX: 0.22, UD: 1}}
  - {name: UD_Scottish_Gaelic-ARCOSG, release: "2.14", licence: CC BY-SA 4.0, weight: {LS: 0.035}}
  - {name: UD_Serbian-SET, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.168}}
  - {name: UD_Sindhi-Isra, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.28}}
  - {name: UD_Slovak-SNK, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.14}}
  - {name: UD_Slovenian-SSJ, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.077}}
  - {name: UD_Spanish-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.133, WX: 0.17, UD: 0.8}}
  - {name: UD_Swedish-Talbanken, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.196}}
  - {name: UD_Thai-TUD, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 0.014}}
  - {name: UD_Turkish-BOUN, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.133}}
  - {name: UD_Ukrainian-ParlaMint, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.077}}
  - {name: UD_Western_Armenian-ArmTDP, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.063}}
