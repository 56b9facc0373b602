# loraparse download --recipe multilingual && loraparse train --recipe multilingual
#
# The default model. Its treebanks are all under CC BY or CC BY-SA. The first of a language's treebanks is its default,
# so that is the one of ordinary written text. A train file from an older release than its dev file is `outdated`.
base_model:
  name: FacebookAI/xlm-roberta-base
  revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
format: heads

limits: {passage_tokens: 192}

training:
  rank: 16
  alpha: 16
  dropout: 0
  optimizer: muon
  learning_rate: 2.0e-3
  final_rate: 0
  warmup: 0.01
  size_power: 0.25
  batch_tokens: 1280
  dtype: int8
  save_dtype: float16
  checkpoint_every: 100
  dev_every: 500

adapters:
  UD: {layers: 8, word_layers: 4, rank: 64, alpha: 48, size_power: 0.5, epochs: 2.3, batch_tokens: 2048,
       learning_rate: 1.3e-3, weight_decay: 0.02, dev_words: 6000}
  WX: {layers: 6, spaced_layers: 0, epochs: 0.8}
  LS: {layers: 2, epochs: 0.4, passage_tokens: 96}

treebanks:
  - {name: UD_Afrikaans-AfriBooms, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.5}}
  - {name: UD_Albanian-STAF, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Arabic-PUD, release: "2.17", licence: CC BY-SA 3.0, weight: {LS: 1, WX: 4, UD: 1.1}}
  - {name: UD_Armenian-ArmTDP, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Armenian-ArmTDP, release: "2.4", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.2, WX: 0.2, UD: 0.6}}
  - {name: UD_Armenian-BSUT, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.3, WX: 0.3, UD: 0.6}}
  - {name: UD_Belarusian-HSE, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Belarusian-HSE, release: "2.6", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.2, WX: 0.2, UD: 0.5}}
  - {name: UD_Bororo-BDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.7, WX: 1, UD: 1.7}}
  - {name: UD_Catalan-AnCora, release: "2.9", licence: CC BY 4.0, train_on: dev, weight: {LS: 1, WX: 2, UD: 1}}
  - {name: UD_Chinese-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Chinese-GSD, release: "2.12", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 1, WX: 2.2, UD: 1}}
  - {name: UD_Chinese-GSDSimp, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Chinese-GSDSimp, release: "2.12", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 1, WX: 2.2, UD: 1}}
  - {name: UD_Coptic-Scriptorium, release: "2.16", licence: CC BY 4.0, train_on: train+dev,
     weight: {LS: 0.6, WX: 1.5, UD: 0.4}}
  - {name: UD_Croatian-SET, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.2}}
  - {name: UD_Croatian-SET, release: "2.2", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.5, WX: 0.5, UD: 0.6}}
  - {name: UD_Czech-CAC, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1.5, WX: 1, UD: 1.5}}
  - {name: UD_Czech-CLTT, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.6}}
  - {name: UD_Danish-DDT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.2}}
  - {name: UD_Danish-DDT, release: "2.5", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.7, WX: 0.7, UD: 1}}
  - {name: UD_Dutch-Alpino, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.4}}
  - {name: UD_Dutch-Alpino, release: "2.1", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.2, WX: 0.2, UD: 0.4}}
  - {name: UD_Dutch-LassySmall, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.4, WX: 0.5, UD: 1}}
  - {name: UD_Dutch-LassySmall, release: "2.2", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.2, WX: 0.2, UD: 0.5}}
  - {name: UD_English-EWT, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 8, WX: 4, UD: 3}}
  - {name: UD_English-GUM, release: "2.16", licence: CC BY 4.0, train_on: train+dev, weight: {LS: 1, WX: 0.5, UD: 0.8}}
  - {name: UD_English-CHILDES, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.3, WX: 0.1, UD: 0.2}}
  - {name: UD_English-Atis, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {UD: 0.1}}
  - {name: UD_Faroese-FarPaHC, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.5}}
  - {name: UD_Finnish-TDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1.5, WX: 1, UD: 1.6}}
  - {name: UD_Finnish-FTB, release: "2.18", licence: CC BY 4.0, train_on: dev, weight: {LS: 0.2, WX: 0.2, UD: 0.8}}
  - {name: UD_French-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 2, WX: 2, UD: 1.5}}
  - {name: UD_French-ParisStories, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {WX: 0.2, UD: 0.35}}
  - {name: UD_French-Rhapsodie, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {WX: 0.2, UD: 0.35}}
  - {name: UD_Georgian-GLC, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 0.8}}
  - {name: UD_Georgian-GNC, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.5}}
  - {name: UD_German-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 2, WX: 2, UD: 1.8}}
  - {name: UD_Greek-GUD, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Haitian_Creole-Adolphe, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.7, WX: 0.7, UD: 0.9}}
  - {name: UD_Hebrew-IAHLTwiki, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 3, UD: 1.3}}
  - {name: UD_Hebrew-IAHLTknesset, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.3, WX: 2, UD: 0.9}}
  - {name: UD_Hindi-PUD, release: "2.17", licence: CC BY-SA 3.0, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Icelandic-GC, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.4}}
  - {name: UD_Icelandic-Modern, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.7}}
  - {name: UD_Indonesian-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Indonesian-CSUI, release: "2.18", licence: CC BY-SA 4.0, weight: {LS: 0.2, WX: 0.2, UD: 0.6}}
  - {name: UD_Irish-IDT, release: "2.6", licence: CC BY-SA 3.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.2}}
  - {name: UD_Irish-IDT, release: "2.6", licence: CC BY-SA 3.0, outdated: true, weight: {LS: 0.5, WX: 0.5, UD: 1.2}}
  - {name: UD_Irish-TwittIrish, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {WX: 0.1, UD: 0.35}}
  - {name: UD_Italian-MarkIT, release: "2.17", licence: CC BY 4.0, train_on: train+dev,
     weight: {LS: 1.5, WX: 2, UD: 1.1}}
  - {name: UD_Italian-ParlaMint, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 0.7, WX: 1, UD: 0.8}}
  - {name: UD_Italian-TWITTIRO, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {WX: 0.2, UD: 0.5}}
  - {name: UD_Japanese-GSDLUW, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1.5, UD: 1.3}}
  - {name: UD_Japanese-GSDLUW, release: "2.9", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 1, WX: 2.5, UD: 1}}
  - {name: UD_Japanese-GSD, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {WX: 0.7, UD: 0.6}}
  - {name: UD_Japanese-GSD, release: "2.9", licence: CC BY-SA 4.0, outdated: true, weight: {WX: 1.2, UD: 0.35}}
  - {name: UD_Korean-Kaist, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 0.7, UD: 1.2}}
  - {name: UD_Korean-Kaist, release: "2.2", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.3, WX: 0.3, UD: 1.1}}
  - {name: UD_Korean-GSD, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.5, WX: 0.3, UD: 0.5}}
  - {name: UD_Kyrgyz-KTMU, release: "2.16", licence: CC BY-SA 4.0, weight: {LS: 1, WX: 1, UD: 0.6}}
  - {name: UD_Latin-CIRCSE, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.9}}
  - {name: UD_Latin-LLCT, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.2, WX: 0.3, UD: 0.4}}
  - {name: UD_Latvian-LVTB, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.1}}
  - {name: UD_Latvian-LVTB, release: "2.5", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.5, WX: 0.5, UD: 0.8}}
  - {name: UD_Lithuanian-ALKSNIS, release: "2.17", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Lithuanian-ALKSNIS, release: "2.4", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.3, WX: 0.3, UD: 0.8}}
  - {name: UD_Lithuanian-HSE, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.4}}
  - {name: UD_Maltese-MUDT, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.7}}
  - {name: UD_Marathi-UFAL, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.6}}
  - {name: UD_Naija-NSC, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 0.7, WX: 0.7, UD: 1}}
  - {name: UD_North_Sami-Giella, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 1, WX: 1, UD: 0.8}}
  - {name: UD_Norwegian-Bokmaal, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 0.8}}
  - {name: UD_Norwegian-Nynorsk, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, variety: true,
     weight: {LS: 0.7, WX: 0.7, UD: 1.1}}
  - {name: UD_Norwegian-Nynorsk, release: "2.5", licence: CC BY-SA 4.0, outdated: true, variety: true,
     weight: {LS: 0.6, WX: 0.5, UD: 0.8}}
  - {name: UD_Persian-PerDT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1.5, UD: 1.4}}
  - {name: UD_Persian-Seraji, release: "2.17", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.5}}
  - {name: UD_Persian-Seraji, release: "2.0", licence: CC BY-SA 4.0, outdated: true, weight: {UD: 0.3}}
  - {name: UD_Polish-PUD, release: "2.17", licence: CC BY-SA 4.0, weight: {LS: 1.5, WX: 1.5, UD: 1.1}}
  - {name: UD_Portuguese-Porttinari, release: "2.18", licence: CC BY 4.0, train_on: dev,
     weight: {LS: 1, WX: 2.5, UD: 1.3}}
  - {name: UD_Portuguese-Bosque, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.7, WX: 0.5, UD: 0.5}}
  - {name: UD_Portuguese-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.2, WX: 0.1, UD: 0.2}}
  - {name: UD_Portuguese-DANTEStocks, release: "2.17", licence: CC BY 4.0, train_on: train+dev,
     weight: {WX: 0.1, UD: 0.15}}
  - {name: UD_Portuguese-PetroGold, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.25}}
  - {name: UD_Romanian-RRT, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1.5, UD: 1.2}}
  - {name: UD_Romanian-RRT, release: "2.0", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.2, WX: 0.3, UD: 0.7}}
  - {name: UD_Romanian-SiMoNERo, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 0.2, WX: 0.2, UD: 0.5}}
  - {name: UD_Russian-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 2, WX: 2, UD: 1.4}}
  - {name: UD_Russian-Taiga, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.6, WX: 0.3, UD: 0.7}}
  - {name: UD_Russian-Taiga, release: "2.7", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.4, WX: 0.2, UD: 0.5}}
  - {name: UD_Russian-Poetry, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {WX: 0.1, UD: 0.4}}
  - {name: UD_Scottish_Gaelic-ARCOSG, release: "2.14", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1.5, UD: 1.3}}
  - {name: UD_Serbian-SET, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.8}}
  - {name: UD_Sindhi-Isra, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.7, WX: 0.7, UD: 0.8}}
  - {name: UD_Slovak-SNK, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.7}}
  - {name: UD_Slovenian-SSJ, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Slovenian-SST, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {WX: 0.1, UD: 0.5}}
  - {name: UD_Spanish-GSD, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 2, WX: 3, UD: 1.3}}
  - {name: UD_Spanish-AnCora, release: "2.9", licence: CC BY 4.0, train_on: dev, weight: {LS: 0.6, WX: 0.4, UD: 0.5}}
  - {name: UD_Swedish-Talbanken, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1, UD: 1.2}}
  - {name: UD_Swedish-Talbanken, release: "2.5", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.7, WX: 0.7, UD: 0.9}}
  - {name: UD_Telugu-MTG, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.5}}
  - {name: UD_Thai-TUD, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 0.3, WX: 3, UD: 1.2}}
  - {name: UD_Turkish-BOUN, release: "2.18", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 1.5, UD: 1.4}}
  - {name: UD_Turkish-BOUN, release: "2.9", licence: CC BY-SA 4.0, outdated: true, weight: {LS: 0.6, WX: 0.4, UD: 1}}
  - {name: UD_Turkish-Kenet, release: "2.16", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.2, WX: 0.1, UD: 0.4}}
  - {name: UD_Turkish-Penn, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 0.1, WX: 0.1, UD: 0.3}}
  - {name: UD_Turkish-FrameNet, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {UD: 0.25}}
  - {name: UD_Ukrainian-ParlaMint, release: "2.16", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 1, WX: 1, UD: 1.1}}
  - {name: UD_Ukrainian-ParlaMint, release: "2.15", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.4, WX: 0.4, UD: 0.8}}
  - {name: UD_Uyghur-UDT, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.5}}
  - {name: UD_Uzbek-UzUDT, release: "2.17", licence: CC BY-SA 4.0, lemmas: false, weight: {LS: 1, WX: 1, UD: 0.6}}
  - {name: UD_Vietnamese-VTB, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 3, UD: 0.8}}
  - {name: UD_Welsh-CCG, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.6}}
  - {name: UD_Western_Armenian-ArmTDP, release: "2.17", licence: CC BY-SA 4.0, train_on: dev,
     weight: {LS: 1, WX: 1, UD: 1.3}}
  - {name: UD_Western_Armenian-ArmTDP, release: "2.8", licence: CC BY-SA 4.0, outdated: true,
     weight: {LS: 0.2, WX: 0.2, UD: 0.7}}
  - {name: UD_Wolof-WTB, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 0.7}}
