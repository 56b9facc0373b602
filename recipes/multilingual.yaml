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
  WX: {layers: 6, spaced_layers: 0, size_power: 0.5, epochs: 1.2, batch_tokens: 2048, dev_words: 6000}
  LS: {layers: 3, first_layers: 0, epochs: 0.8, batch_tokens: 3072, passage_tokens: 96, dev_words: 12000}

treebanks:
  - {name: UD_Afrikaans-AfriBooms, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 1, WX: 1, UD: 0.5}}
  - {name: UD_Albanian-STAF, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 1, UD: 1}}
  - {name: UD_Arabic-PUD, release: "2.17", licence: CC BY-SA 3.0, own_split: true, weight: {LS: 1, WX: 2, UD: 1.1}}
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
  - {name: UD_English-EWT, release: "2.16", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 10, WX: 5, UD: 3}}
  - {name: UD_English-GUM, release: "2.16", licence: CC BY 4.0, train_on: train+dev,
     sent_ids: [GUM_academic, GUM_bio, GUM_court, GUM_interview, GUM_news, GUM_speech, GUM_textbook, GUM_vlog,
                GUM_voyage],
     weight: {LS: 1, WX: 0.5, UD: 0.8}}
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
  - {name: UD_Hebrew-IAHLTwiki, release: "2.17", licence: CC BY-SA 4.0, train_on: dev, weight: {LS: 1, WX: 2, UD: 1.3}}
  - {name: UD_Hebrew-IAHLTknesset, release: "2.18", licence: CC BY-SA 4.0, train_on: train+dev,
     weight: {LS: 0.3, WX: 2, UD: 0.9}}
  - {name: UD_Hindi-PUD, release: "2.17", licence: CC BY-SA 3.0, own_split: true, weight: {LS: 1, WX: 1, UD: 1}}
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
  - {name: UD_Polish-PUD, release: "2.17", licence: CC BY-SA 4.0, own_split: true, weight: {LS: 1.5, WX: 1.5, UD: 1.1}}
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
  - {name: UD_Thai-TUD, release: "2.17", licence: CC BY-SA 4.0, train_on: train+dev, weight: {LS: 1, WX: 2.5, UD: 1.2}}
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

  # Plain sentences, from which LS learns everyday language, and the languages that it can name but not parse.
  - {name: ntrex/tha, weight: 2}
  - {name: ntrex/fil, language: Tagalog, weight: 0.8}
  - {name: ntrex/nno, conventions: UD_Norwegian-Nynorsk, variety: true, weight: 0.4}
  - {name: tatoeba/nno, conventions: UD_Norwegian-Nynorsk, variety: true, weight: 0.4}
  - {name: ntrex/afr, weight: 0.5}
  - {name: ntrex/arb, weight: 0.5}
  - {name: ntrex/bel, weight: 0.5}
  - {name: ntrex/cat, weight: 0.5}
  - {name: ntrex/ces, weight: 0.5}
  - {name: ntrex/cym, weight: 0.5}
  - {name: ntrex/dan, weight: 0.5}
  - {name: ntrex/deu, weight: 0.5}
  - {name: ntrex/ell, weight: 0.5}
  - {name: ntrex/eng, weight: 0.5}
  - {name: ntrex/fao, weight: 0.5}
  - {name: ntrex/fas, weight: 0.5}
  - {name: ntrex/fin, weight: 0.5}
  - {name: ntrex/fra, weight: 0.5}
  - {name: ntrex/gle, weight: 0.5}
  - {name: ntrex/heb, weight: 0.5}
  - {name: ntrex/hin, weight: 0.5}
  - {name: ntrex/hrv, weight: 0.5}
  - {name: ntrex/hye, weight: 0.5}
  - {name: ntrex/ind, weight: 0.5}
  - {name: ntrex/isl, weight: 0.5}
  - {name: ntrex/ita, weight: 0.5}
  - {name: ntrex/jpn, weight: 0.5}
  - {name: ntrex/kat, weight: 0.5}
  - {name: ntrex/kir, weight: 0.5}
  - {name: ntrex/kor, weight: 0.5}
  - {name: ntrex/lav, weight: 0.5}
  - {name: ntrex/lit, weight: 0.5}
  - {name: ntrex/mar, weight: 0.5}
  - {name: ntrex/mlt, weight: 0.5}
  - {name: ntrex/nld, weight: 0.5}
  - {name: ntrex/nob, weight: 0.5}
  - {name: ntrex/pol, weight: 0.5}
  - {name: ntrex/por, weight: 0.5}
  - {name: ntrex/por-BR, weight: 0.5}
  - {name: ntrex/ron, weight: 0.5}
  - {name: ntrex/rus, weight: 0.5}
  - {name: ntrex/slk, weight: 0.5}
  - {name: ntrex/slv, weight: 0.5}
  - {name: ntrex/snd-Arab, weight: 0.5}
  - {name: ntrex/spa, weight: 0.5}
  - {name: ntrex/sqi, weight: 0.5}
  - {name: ntrex/srp-Cyrl, weight: 0.5}
  - {name: ntrex/srp-Latn, weight: 0.5}
  - {name: ntrex/swe, weight: 0.5}
  - {name: ntrex/tel, weight: 0.5}
  - {name: ntrex/tur, weight: 0.5}
  - {name: ntrex/uig, weight: 0.5}
  - {name: ntrex/ukr, weight: 0.5}
  - {name: ntrex/uzb, weight: 0.5}
  - {name: ntrex/vie, weight: 0.5}
  - {name: ntrex/wol, weight: 0.5}
  - {name: ntrex/zho-CN, weight: 0.5}
  - {name: ntrex/zho-TW, weight: 0.5}
  - {name: ntrex/amh, weight: 0.8}
  - {name: ntrex/aze-Latn, weight: 0.8}
  - {name: ntrex/bak, weight: 0.8}
  - {name: ntrex/ben, weight: 0.8}
  - {name: ntrex/bul, weight: 0.8}
  - {name: ntrex/ckb-Arab, weight: 0.8}
  - {name: ntrex/est, weight: 0.8}
  - {name: ntrex/eus, weight: 0.8}
  - {name: ntrex/glg, weight: 0.8}
  - {name: ntrex/hau, weight: 0.8}
  - {name: ntrex/hun, weight: 0.8}
  - {name: ntrex/kaz, weight: 0.8}
  - {name: ntrex/kmr, weight: 0.8}
  - {name: ntrex/ltz, weight: 0.8}
  - {name: ntrex/mkd, weight: 0.8}
  - {name: ntrex/mon, weight: 0.8}
  - {name: ntrex/nep, weight: 0.8}
  - {name: ntrex/pus, weight: 0.8}
  - {name: ntrex/som, weight: 0.8}
  - {name: ntrex/swa, weight: 0.8}
  - {name: ntrex/tat, weight: 0.8}
  - {name: ntrex/tgk-Cyrl, weight: 0.8}
  - {name: ntrex/tuk, weight: 0.8}
  - {name: ntrex/urd, weight: 0.8}
  - {name: ntrex/yor, weight: 0.8}
  - {name: ntrex/bod, weight: 0.3}
  - {name: ntrex/guj, weight: 0.3}
  - {name: ntrex/ibo, weight: 0.3}
  - {name: ntrex/kan, weight: 0.3}
  - {name: ntrex/khm, weight: 0.3}
  - {name: ntrex/kin, weight: 0.3}
  - {name: ntrex/lao, weight: 0.3}
  - {name: ntrex/mal, weight: 0.3}
  - {name: ntrex/mlg, weight: 0.3}
  - {name: ntrex/mri, weight: 0.3}
  - {name: ntrex/mya, weight: 0.3}
  - {name: ntrex/pan, weight: 0.3}
  - {name: ntrex/sin, weight: 0.3}
  - {name: ntrex/tam, weight: 0.3}
  - {name: ntrex/zul, weight: 0.3}
  - {name: tatoeba/afr, weight: 0.6}
  - {name: tatoeba/amh, weight: 0.6}
  - {name: tatoeba/ara, weight: 0.6}
  - {name: tatoeba/aze, weight: 0.6}
  - {name: tatoeba/bel, weight: 0.6}
  - {name: tatoeba/ben, weight: 0.6}
  - {name: tatoeba/bre, weight: 0.6}
  - {name: tatoeba/bul, weight: 0.6}
  - {name: tatoeba/cat, weight: 0.6}
  - {name: tatoeba/ces, weight: 0.6}
  - {name: tatoeba/cym, weight: 0.6}
  - {name: tatoeba/dan, weight: 0.6}
  - {name: tatoeba/deu, weight: 0.6}
  - {name: tatoeba/ell, weight: 0.6}
  - {name: tatoeba/eng, weight: 0.6}
  - {name: tatoeba/epo, weight: 0.6}
  - {name: tatoeba/est, weight: 0.6}
  - {name: tatoeba/eus, weight: 0.6}
  - {name: tatoeba/fao, weight: 0.6}
  - {name: tatoeba/fin, weight: 0.6}
  - {name: tatoeba/fra, weight: 0.6}
  - {name: tatoeba/gla, weight: 0.6}
  - {name: tatoeba/gle, weight: 0.6}
  - {name: tatoeba/glg, weight: 0.6}
  - {name: tatoeba/heb, weight: 0.6}
  - {name: tatoeba/hin, weight: 0.6}
  - {name: tatoeba/hrv, weight: 0.6}
  - {name: tatoeba/hun, weight: 0.6}
  - {name: tatoeba/hye, weight: 0.6}
  - {name: tatoeba/ind, weight: 0.6}
  - {name: tatoeba/isl, weight: 0.6}
  - {name: tatoeba/ita, weight: 0.6}
  - {name: tatoeba/jpn, weight: 0.6}
  - {name: tatoeba/kat, weight: 0.6}
  - {name: tatoeba/kaz, weight: 0.6}
  - {name: tatoeba/khm, weight: 0.6}
  - {name: tatoeba/kor, weight: 0.6}
  - {name: tatoeba/lat, weight: 0.6}
  - {name: tatoeba/lit, weight: 0.6}
  - {name: tatoeba/lvs, weight: 0.6}
  - {name: tatoeba/mal, weight: 0.6}
  - {name: tatoeba/mar, weight: 0.6}
  - {name: tatoeba/mkd, weight: 0.6}
  - {name: tatoeba/mon, weight: 0.6}
  - {name: tatoeba/nld, weight: 0.6}
  - {name: tatoeba/nob, weight: 0.6}
  - {name: tatoeba/pes, weight: 0.6}
  - {name: tatoeba/pol, weight: 0.6}
  - {name: tatoeba/por, weight: 0.6}
  - {name: tatoeba/ron, weight: 0.6}
  - {name: tatoeba/rus, weight: 0.6}
  - {name: tatoeba/slk, weight: 0.6}
  - {name: tatoeba/slv, weight: 0.6}
  - {name: tatoeba/spa, weight: 0.6}
  - {name: tatoeba/sqi, weight: 0.6}
  - {name: tatoeba/srp, weight: 0.6}
  - {name: tatoeba/swe, weight: 0.6}
  - {name: tatoeba/swh, weight: 0.6}
  - {name: tatoeba/tam, weight: 0.6}
  - {name: tatoeba/tat, weight: 0.6}
  - {name: tatoeba/tel, weight: 0.6}
  - {name: tatoeba/tgl, weight: 0.6}
  - {name: tatoeba/tha, weight: 0.6}
  - {name: tatoeba/tuk, weight: 0.6}
  - {name: tatoeba/tur, weight: 0.6}
  - {name: tatoeba/uig, weight: 0.6}
  - {name: tatoeba/ukr, weight: 0.6}
  - {name: tatoeba/urd, weight: 0.6}
  - {name: tatoeba/uzb, weight: 0.6}
  - {name: tatoeba/vie, weight: 0.6}
  - {name: tatoeba/yid, weight: 0.6}
