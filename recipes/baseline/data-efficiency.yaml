# loraparse experiment baseline/data-efficiency
#
# The thesis's first experiment: five encodings and three set-ups on growing samples of eleven large treebanks.
extends: baseline/bilstm
release: "2.7"

training:
  max_steps: 30000
  dev_every: 500

experiment:
  treebanks:
    - UD_Ancient_Greek-PROIEL
    - UD_Classical_Chinese-Kyoto
    - UD_Czech-PDT
    - UD_Estonian-EDT
    - UD_German-HDT
    - UD_Hindi-HDTB
    - UD_Korean-Kaist
    - UD_Latvian-LVTB
    - UD_Persian-PerDT
    - UD_Romanian-Nonstandard
    - UD_Russian-SynTagRus
  encodings: [pos, bracket, 2planar, arc-hybrid, covington]
  tags: [gold, predicted, none]
  sizes: [100, 500, 1000, 5000, 10000, all]
  # The thesis's Tables 3.6 to 3.8.
  reference:
    gold:
      UD_Ancient_Greek-PROIEL: {pos: 83.09, bracket: 79.89, 2planar: 81.7, arc-hybrid: 78.57, covington: 79.86}
      UD_Classical_Chinese-Kyoto: {pos: 90.21, bracket: 89.56, 2planar: 89.24, arc-hybrid: 89.04, covington: 89.18}
      UD_Czech-PDT: {pos: 91.61, bracket: 90.49, 2planar: 90.91, arc-hybrid: 88.18, covington: 85.64}
      UD_Estonian-EDT: {pos: 85.62, bracket: 84.79, 2planar: 84.91, arc-hybrid: 81.86, covington: 81.11}
      UD_German-HDT: {pos: 96.69, bracket: 95.95, 2planar: 96.38, arc-hybrid: 95.15, covington: 86.51}
      UD_Hindi-HDTB: {pos: 94.69, bracket: 94.09, 2planar: 94.43, arc-hybrid: 93.05, covington: 85.02}
      UD_Korean-Kaist: {pos: 87.26, bracket: 86.24, 2planar: 86.52, arc-hybrid: 85.68, covington: 84.06}
      UD_Latvian-LVTB: {pos: 85.3, bracket: 83.88, 2planar: 84.01, arc-hybrid: 80.88, covington: 81.38}
      UD_Persian-PerDT: {pos: 92.61, bracket: 92.07, 2planar: 92.44, arc-hybrid: 90.45, covington: 87.09}
      UD_Romanian-Nonstandard: {pos: 90.49, bracket: 89.68, 2planar: 89.63, arc-hybrid: 87.39, covington: 86.38}
      UD_Russian-SynTagRus: {pos: 91.23, bracket: 90.1, 2planar: 90.1, arc-hybrid: 88.19, covington: 84.96}
    predicted:
      UD_Ancient_Greek-PROIEL: {pos: 80.2, bracket: 77.61, 2planar: 79.21, arc-hybrid: 76.49, covington: 77.71}
      UD_Classical_Chinese-Kyoto: {pos: 79.93, bracket: 79.8, 2planar: 79.42, arc-hybrid: 79.41, covington: 79.54}
      UD_Czech-PDT: {pos: 90.04, bracket: 88.93, 2planar: 89.34, arc-hybrid: 86.67, covington: 84.25}
      UD_Estonian-EDT: {pos: 81.07, bracket: 80.36, 2planar: 80.34, arc-hybrid: 77.71, covington: 76.95}
      UD_German-HDT: {pos: 95.85, bracket: 95.14, 2planar: 95.54, arc-hybrid: 94.34, covington: 85.79}
      UD_Hindi-HDTB: {pos: 92.22, bracket: 91.76, 2planar: 92.21, arc-hybrid: 90.72, covington: 83.24}
      UD_Korean-Kaist: {pos: 84.25, bracket: 83.44, 2planar: 83.42, arc-hybrid: 82.98, covington: 81.25}
      UD_Latvian-LVTB: {pos: 70.65, bracket: 71.98, 2planar: 71.08, arc-hybrid: 68.9, covington: 68.97}
      UD_Persian-PerDT: {pos: 90.39, bracket: 89.8, 2planar: 90.32, arc-hybrid: 88.27, covington: 85.28}
      UD_Romanian-Nonstandard: {pos: 87.32, bracket: 86.64, 2planar: 86.49, arc-hybrid: 84.44, covington: 83.5}
      UD_Russian-SynTagRus: {pos: 88.71, bracket: 88.13, 2planar: 88.24, arc-hybrid: 85.93, covington: 82.96}
    none:
      UD_Ancient_Greek-PROIEL: {pos: 77.84, bracket: 77.41, 2planar: 79.16, arc-hybrid: 75.64, covington: 76.99}
      UD_Classical_Chinese-Kyoto: {pos: 79.99, bracket: 81.02, 2planar: 80.75, arc-hybrid: 81.11, covington: 81.42}
      UD_Czech-PDT: {pos: 88.67, bracket: 88.2, 2planar: 88.64, arc-hybrid: 85.8, covington: 84.23}
      UD_Estonian-EDT: {pos: 77.85, bracket: 79.69, 2planar: 79.99, arc-hybrid: 77.15, covington: 76.27}
      UD_German-HDT: {pos: 94.51, bracket: 95.09, 2planar: 95.41, arc-hybrid: 94.18, covington: 83.54}
      UD_Hindi-HDTB: {pos: 89.43, bracket: 91.7, 2planar: 91.98, arc-hybrid: 90.72, covington: 82.86}
      UD_Korean-Kaist: {pos: 79.39, bracket: 82.18, 2planar: 82.15, arc-hybrid: 81.88, covington: 80.3}
      UD_Latvian-LVTB: {pos: 62.56, bracket: 71.17, 2planar: 72.38, arc-hybrid: 66.78, covington: 69.38}
      UD_Persian-PerDT: {pos: 89.14, bracket: 90.39, 2planar: 90.48, arc-hybrid: 88.49, covington: 84.54}
      UD_Romanian-Nonstandard: {pos: 85.28, bracket: 86.41, 2planar: 86.94, arc-hybrid: 84.25, covington: 83.04}
      UD_Russian-SynTagRus: {pos: 83.35, bracket: 83.98, 2planar: 84.5, arc-hybrid: 83.42, covington: 80.26}
