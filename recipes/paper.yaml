# accelerate launch --config_file recipes/accelerate/8-gpus.yaml train_lora.py --task WX
#
# The paper's settings. It gives no alpha or batch size, so those are ours: a step has up to 65,536 tokens.
base_model: google/gemma-2-9b
format: table
memory_gb: 38
release: "2.17"

limits: {passage_tokens: 1024}

training:
  rank: 8
  alpha: 16
  dropout: 0.05
  epochs: 2
  learning_rate: 3.0e-4
  final_rate: 0.1
  max_length: 8192
  batch_tokens: 8192
  batches_per_step: 8
  checkpoint_activations: true

treebanks:
  - UD_Armenian-ArmTDP
  - UD_Belarusian-HSE
  - UD_Bororo-BDT
  - UD_Chinese-GSD
  - UD_Chinese-GSDSimp
  - UD_Croatian-SET
  - UD_Czech-CAC
  - UD_Danish-DDT
  - UD_Dutch-Alpino
  - UD_English-EWT
  - UD_Estonian-EWT
  - UD_Finnish-TDT
  - UD_French-GSD
  - UD_German-GSD
  - UD_Haitian_Creole-Adolphe
  - UD_Hebrew-IAHLTwiki
  - UD_Icelandic-GC
  - UD_Indonesian-GSD
  - UD_Irish-IDT
  - UD_Japanese-GSDLUW
  - UD_Korean-Kaist
  - UD_Latvian-LVTB
  - UD_Lithuanian-ALKSNIS
  - UD_Naija-NSC
  - UD_Norwegian-Nynorsk
  - UD_Persian-PerDT
  - UD_Portuguese-Porttinari
  - UD_Romanian-RRT
  - UD_Russian-GSD
  - UD_Scottish_Gaelic-ARCOSG
  - UD_Serbian-SET
  - UD_Sindhi-Isra
  - UD_Slovak-SNK
  - UD_Slovenian-SSJ
  - UD_Spanish-GSD
  - UD_Swedish-Talbanken
  - UD_Thai-TUD
  - UD_Turkish-BOUN
  - UD_Ukrainian-ParlaMint
  - UD_Western_Armenian-ArmTDP

experiment:
  mixes: [LS, WX, UD, LS+WX, LS+UD, WX+UD, LS+WX+UD, W]
  seeds: [1, 2, 3, 4]
  groups:
    Not Japanese: [-UD_Japanese-GSDLUW]
  # The means in the paper's Tables 1, 3 and 4. Its runs also trained on a Japanese corpus that is not public, so for
  # the single tasks, Japanese has the figures without that corpus, from its Table 2.
  reference:
    LS:
      Not Japanese: {LANG: 99.9, SENT: 96.6}
      UD_Japanese-GSDLUW: {LANG: 100.0, SENT: 93.7}
      UD_Armenian-ArmTDP: {LANG: 99.1, SENT: 98.0}
      UD_Belarusian-HSE: {LANG: 99.8, SENT: 95.2}
      UD_Bororo-BDT: {LANG: 99.9, SENT: 93.6}
      UD_Chinese-GSD: {LANG: 100.0, SENT: 99.9}
      UD_Chinese-GSDSimp: {LANG: 100.0, SENT: 100.0}
      UD_Croatian-SET: {LANG: 99.2, SENT: 99.0}
      UD_Czech-CAC: {LANG: 98.8, SENT: 100.0}
      UD_Danish-DDT: {LANG: 99.7, SENT: 98.3}
      UD_Dutch-Alpino: {LANG: 100.0, SENT: 95.7}
      UD_English-EWT: {LANG: 99.7, SENT: 94.1}
      UD_Estonian-EWT: {LANG: 99.6, SENT: 87.0}
      UD_Finnish-TDT: {LANG: 99.8, SENT: 96.8}
      UD_French-GSD: {LANG: 100.0, SENT: 97.7}
      UD_German-GSD: {LANG: 99.8, SENT: 98.2}
      UD_Haitian_Creole-Adolphe: {LANG: 100.0, SENT: 99.2}
      UD_Hebrew-IAHLTwiki: {LANG: 100.0, SENT: 96.8}
      UD_Icelandic-GC: {LANG: 100.0, SENT: 98.4}
      UD_Indonesian-GSD: {LANG: 100.0, SENT: 94.5}
      UD_Irish-IDT: {LANG: 100.0, SENT: 96.6}
      UD_Korean-Kaist: {LANG: 100.0, SENT: 99.1}
      UD_Latvian-LVTB: {LANG: 100.0, SENT: 99.6}
      UD_Lithuanian-ALKSNIS: {LANG: 100.0, SENT: 95.6}
      UD_Naija-NSC: {LANG: 100.0, SENT: 100.0}
      UD_Norwegian-Nynorsk: {LANG: 99.9, SENT: 99.4}
      UD_Persian-PerDT: {LANG: 100.0, SENT: 99.9}
      UD_Portuguese-Porttinari: {LANG: 99.9, SENT: 100.0}
      UD_Romanian-RRT: {LANG: 100.0, SENT: 98.4}
      UD_Russian-GSD: {LANG: 100.0, SENT: 99.3}
      UD_Scottish_Gaelic-ARCOSG: {LANG: 100.0, SENT: 70.8}
      UD_Serbian-SET: {LANG: 98.4, SENT: 100.0}
      UD_Sindhi-Isra: {LANG: 100.0, SENT: 84.4}
      UD_Slovak-SNK: {LANG: 99.3, SENT: 98.1}
      UD_Slovenian-SSJ: {LANG: 99.8, SENT: 99.5}
      UD_Spanish-GSD: {LANG: 100.0, SENT: 100.0}
      UD_Swedish-Talbanken: {LANG: 100.0, SENT: 99.6}
      UD_Thai-TUD: {LANG: 100.0, SENT: 72.4}
      UD_Turkish-BOUN: {LANG: 100.0, SENT: 89.2}
      UD_Ukrainian-ParlaMint: {LANG: 99.9, SENT: 99.7}
      UD_Western_Armenian-ArmTDP: {LANG: 99.0, SENT: 99.2}
    WX:
      Not Japanese: {WORD: 99.5, XPOS: 95.7}
      UD_Japanese-GSDLUW: {WORD: 97.6, XPOS: 96.2}
      UD_Armenian-ArmTDP: {WORD: 99.8, XPOS: 99.8}
      UD_Belarusian-HSE: {WORD: 99.7, XPOS: 97.8}
      UD_Bororo-BDT: {WORD: 100.0, XPOS: 86.8}
      UD_Chinese-GSD: {WORD: 97.7, XPOS: 95.0}
      UD_Chinese-GSDSimp: {WORD: 97.7, XPOS: 95.0}
      UD_Croatian-SET: {WORD: 100.0, XPOS: 96.1}
      UD_Czech-CAC: {WORD: 100.0, XPOS: 97.4}
      UD_Danish-DDT: {WORD: 100.0, XPOS: 100.0}
      UD_Dutch-Alpino: {WORD: 99.9, XPOS: 96.9}
      UD_English-EWT: {WORD: 99.6, XPOS: 97.7}
      UD_Estonian-EWT: {WORD: 99.2, XPOS: 96.2}
      UD_Finnish-TDT: {WORD: 99.8, XPOS: 98.3}
      UD_French-GSD: {WORD: 99.8, XPOS: 99.8}
      UD_German-GSD: {WORD: 99.9, XPOS: 97.8}
      UD_Haitian_Creole-Adolphe: {WORD: 100.0, XPOS: 100.0}
      UD_Hebrew-IAHLTwiki: {WORD: 96.5, XPOS: 93.8}
      UD_Icelandic-GC: {WORD: 100.0, XPOS: 79.6}
      UD_Indonesian-GSD: {WORD: 99.5, XPOS: 94.0}
      UD_Irish-IDT: {WORD: 99.6, XPOS: 94.6}
      UD_Korean-Kaist: {WORD: 100.0, XPOS: 90.1}
      UD_Latvian-LVTB: {WORD: 99.9, XPOS: 92.7}
      UD_Lithuanian-ALKSNIS: {WORD: 99.9, XPOS: 93.8}
      UD_Naija-NSC: {WORD: 100.0, XPOS: 100.0}
      UD_Norwegian-Nynorsk: {WORD: 100.0, XPOS: 99.0}
      UD_Persian-PerDT: {WORD: 99.8, XPOS: 97.6}
      UD_Portuguese-Porttinari: {WORD: 99.9, XPOS: 99.9}
      UD_Romanian-RRT: {WORD: 99.8, XPOS: 97.2}
      UD_Russian-GSD: {WORD: 99.4, XPOS: 97.6}
      UD_Scottish_Gaelic-ARCOSG: {WORD: 98.4, XPOS: 88.3}
      UD_Serbian-SET: {WORD: 100.0, XPOS: 96.4}
      UD_Sindhi-Isra: {WORD: 100.0, XPOS: 91.1}
      UD_Slovak-SNK: {WORD: 100.0, XPOS: 94.3}
      UD_Slovenian-SSJ: {WORD: 99.9, XPOS: 97.0}
      UD_Spanish-GSD: {WORD: 99.9, XPOS: 99.9}
      UD_Swedish-Talbanken: {WORD: 100.0, XPOS: 97.5}
      UD_Thai-TUD: {WORD: 91.5, XPOS: 91.5}
      UD_Turkish-BOUN: {WORD: 96.4, XPOS: 85.3}
      UD_Ukrainian-ParlaMint: {WORD: 99.9, XPOS: 98.0}
      UD_Western_Armenian-ArmTDP: {WORD: 99.9, XPOS: 99.9}
    UD:
      Not Japanese: {UPOS: 97.3, LAS: 88.6}
      UD_Japanese-GSDLUW: {UPOS: 98.6, UAS: 96.0, LAS: 94.8}
      UD_Armenian-ArmTDP: {UPOS: 97.4, UAS: 90.9, LAS: 87.0}
      UD_Belarusian-HSE: {UPOS: 98.8, UAS: 92.1, LAS: 90.4}
      UD_Bororo-BDT: {UPOS: 87.1, UAS: 73.6, LAS: 65.9}
      UD_Chinese-GSD: {UPOS: 97.1, UAS: 88.7, LAS: 86.2}
      UD_Chinese-GSDSimp: {UPOS: 97.1, UAS: 88.5, LAS: 86.0}
      UD_Croatian-SET: {UPOS: 98.8, UAS: 94.2, LAS: 91.4}
      UD_Czech-CAC: {UPOS: 99.6, UAS: 95.4, LAS: 94.1}
      UD_Danish-DDT: {UPOS: 98.3, UAS: 89.5, LAS: 87.5}
      UD_Dutch-Alpino: {UPOS: 98.1, UAS: 95.0, LAS: 93.3}
      UD_English-EWT: {UPOS: 98.4, UAS: 95.6, LAS: 94.1}
      UD_Estonian-EWT: {UPOS: 95.9, UAS: 87.9, LAS: 84.4}
      UD_Finnish-TDT: {UPOS: 98.1, UAS: 93.8, LAS: 92.0}
      UD_French-GSD: {UPOS: 98.7, UAS: 96.2, LAS: 94.7}
      UD_German-GSD: {UPOS: 97.3, UAS: 90.5, LAS: 87.5}
      UD_Haitian_Creole-Adolphe: {UPOS: 95.5, UAS: 65.7, LAS: 61.9}
      UD_Hebrew-IAHLTwiki: {UPOS: 97.4, UAS: 95.0, LAS: 92.6}
      UD_Icelandic-GC: {UPOS: 94.4, UAS: 83.3, LAS: 78.4}
      UD_Indonesian-GSD: {UPOS: 94.5, UAS: 89.5, LAS: 83.2}
      UD_Irish-IDT: {UPOS: 96.4, UAS: 87.7, LAS: 81.7}
      UD_Korean-Kaist: {UPOS: 96.8, UAS: 90.1, LAS: 88.2}
      UD_Latvian-LVTB: {UPOS: 98.3, UAS: 93.0, LAS: 90.5}
      UD_Lithuanian-ALKSNIS: {UPOS: 97.2, UAS: 87.7, LAS: 84.5}
      UD_Naija-NSC: {UPOS: 98.3, UAS: 93.3, LAS: 90.9}
      UD_Norwegian-Nynorsk: {UPOS: 98.5, UAS: 94.6, LAS: 93.3}
      UD_Persian-PerDT: {UPOS: 97.8, UAS: 95.0, LAS: 92.8}
      UD_Portuguese-Porttinari: {UPOS: 99.3, UAS: 97.0, LAS: 96.1}
      UD_Romanian-RRT: {UPOS: 98.2, UAS: 94.4, LAS: 91.5}
      UD_Russian-GSD: {UPOS: 98.6, UAS: 94.4, LAS: 91.6}
      UD_Scottish_Gaelic-ARCOSG: {UPOS: 96.1, UAS: 87.1, LAS: 82.5}
      UD_Serbian-SET: {UPOS: 99.2, UAS: 95.6, LAS: 93.6}
      UD_Sindhi-Isra: {UPOS: 92.7, UAS: 84.0, LAS: 74.5}
      UD_Slovak-SNK: {UPOS: 98.1, UAS: 96.3, LAS: 95.0}
      UD_Slovenian-SSJ: {UPOS: 98.8, UAS: 95.2, LAS: 93.8}
      UD_Spanish-GSD: {UPOS: 97.5, UAS: 93.8, LAS: 91.8}
      UD_Swedish-Talbanken: {UPOS: 99.0, UAS: 94.6, LAS: 92.5}
      UD_Thai-TUD: {UPOS: 90.9, UAS: 86.8, LAS: 77.0}
      UD_Turkish-BOUN: {UPOS: 93.1, UAS: 82.6, LAS: 76.2}
      UD_Ukrainian-ParlaMint: {UPOS: 98.9, UAS: 94.5, LAS: 92.3}
      UD_Western_Armenian-ArmTDP: {UPOS: 96.5, UAS: 90.8, LAS: 86.3}
    LS+WX:
      Not Japanese: {LANG: 99.7, SENT: 93.1, WORD: 99.5, XPOS: 95.3}
      UD_Japanese-GSDLUW: {LANG: 100.0, SENT: 95.2, WORD: 98.6, XPOS: 97.5}
    LS+UD:
      Not Japanese: {LANG: 99.8, SENT: 94.2, UPOS: 97.3, LAS: 88.5}
      UD_Japanese-GSDLUW: {LANG: 100.0, SENT: 95.6, UPOS: 99.1, LAS: 95.7}
    WX+UD:
      Not Japanese: {WORD: 99.4, XPOS: 95.4, UPOS: 97.1, LAS: 87.6}
      UD_Japanese-GSDLUW: {WORD: 98.6, XPOS: 97.6, UPOS: 99.0, LAS: 95.6}
    LS+WX+UD:
      Not Japanese: {LANG: 99.4, SENT: 93.0, WORD: 99.4, XPOS: 95.3, UPOS: 97.2, LAS: 87.8}
      UD_Japanese-GSDLUW: {LANG: 100.0, SENT: 94.1, WORD: 98.5, XPOS: 97.5, UPOS: 99.1, LAS: 95.7}
    W:
      Not Japanese: {WORD: 99.4}
      UD_Japanese-GSDLUW: {WORD: 98.5}
      UD_Chinese-GSD: {WORD: 97.0}
      UD_Chinese-GSDSimp: {WORD: 97.1}
      UD_Hebrew-IAHLTwiki: {WORD: 92.1}
      UD_Indonesian-GSD: {WORD: 99.2}
      UD_Russian-GSD: {WORD: 99.2}
      UD_Scottish_Gaelic-ARCOSG: {WORD: 97.8}
      UD_Thai-TUD: {WORD: 90.6}
      UD_Turkish-BOUN: {WORD: 96.6}
