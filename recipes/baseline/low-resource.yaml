# loraparse experiment baseline/low-resource
#
# The thesis's second experiment: five encodings and three set-ups on ten small treebanks. It used UD 2.7.
extends: baseline/bilstm

experiment:
  treebanks:
    - UD_Afrikaans-AfriBooms
    - UD_Coptic-Scriptorium
    - UD_Faroese-FarPaHC
    - UD_Hungarian-Szeged
    - UD_Lithuanian-HSE
    - UD_Maltese-MUDT
    - UD_Marathi-UFAL
    - UD_Tamil-TTB
    - UD_Telugu-MTG
    - UD_Wolof-WTB
  encodings: [pos, bracket, 2planar, arc-hybrid, covington]
  tags: [gold, predicted, none]
  # The thesis's Tables 3.10 to 3.12.
  reference:
    gold:
      UD_Afrikaans-AfriBooms: {pos: 88.02, bracket: 85.7, 2planar: 85.48, arc-hybrid: 81.84, covington: 78.6}
      UD_Coptic-Scriptorium: {pos: 88.73, bracket: 88.43, 2planar: 88.72, arc-hybrid: 85.5, covington: 84.35}
      UD_Faroese-FarPaHC: {pos: 84.04, bracket: 83.76, 2planar: 84.09, arc-hybrid: 81.78, covington: 79.53}
      UD_Hungarian-Szeged: {pos: 79.75, bracket: 76.14, 2planar: 76.13, arc-hybrid: 71.66, covington: 64.27}
      UD_Lithuanian-HSE: {pos: 51.98, bracket: 50.28, 2planar: 50.19, arc-hybrid: 45.0, covington: 46.6}
      UD_Maltese-MUDT: {pos: 81.81, bracket: 81.05, 2planar: 80.82, arc-hybrid: 76.78, covington: 74.98}
      UD_Marathi-UFAL: {pos: 77.43, bracket: 76.46, 2planar: 75.97, arc-hybrid: 76.94, covington: 73.54}
      UD_Tamil-TTB: {pos: 74.96, bracket: 73.1, 2planar: 71.9, arc-hybrid: 71.74, covington: 66.01}
      UD_Telugu-MTG: {pos: 90.01, bracket: 91.26, 2planar: 90.43, arc-hybrid: 90.01, covington: 89.46}
      UD_Wolof-WTB: {pos: 86.19, bracket: 84.64, 2planar: 84.51, arc-hybrid: 80.65, covington: 77.43}
    predicted:
      UD_Afrikaans-AfriBooms: {pos: 81.84, bracket: 80.29, 2planar: 79.9, arc-hybrid: 77.3, covington: 73.61}
      UD_Coptic-Scriptorium: {pos: 85.77, bracket: 86.25, 2planar: 85.92, arc-hybrid: 83.14, covington: 81.84}
      UD_Faroese-FarPaHC: {pos: 77.04, bracket: 76.97, 2planar: 77.52, arc-hybrid: 75.23, covington: 74.24}
      UD_Hungarian-Szeged: {pos: 70.52, bracket: 68.51, 2planar: 68.77, arc-hybrid: 64.98, covington: 58.37}
      UD_Lithuanian-HSE: {pos: 30.28, bracket: 34.53, 2planar: 33.11, arc-hybrid: 31.23, covington: 29.91}
      UD_Maltese-MUDT: {pos: 74.6, bracket: 75.64, 2planar: 75.07, arc-hybrid: 71.17, covington: 70.35}
      UD_Marathi-UFAL: {pos: 66.99, bracket: 67.96, 2planar: 67.23, arc-hybrid: 68.93, covington: 67.23}
      UD_Tamil-TTB: {pos: 57.11, bracket: 60.73, 2planar: 57.57, arc-hybrid: 58.77, covington: 55.51}
      UD_Telugu-MTG: {pos: 86.41, bracket: 87.93, 2planar: 87.93, arc-hybrid: 86.96, covington: 86.69}
      UD_Wolof-WTB: {pos: 76.88, bracket: 76.4, 2planar: 76.3, arc-hybrid: 73.24, covington: 70.84}
    none:
      UD_Afrikaans-AfriBooms: {pos: 79.86, bracket: 80.78, 2planar: 80.07, arc-hybrid: 75.47, covington: 73.76}
      UD_Coptic-Scriptorium: {pos: 84.36, bracket: 85.76, 2planar: 85.13, arc-hybrid: 83.07, covington: 81.28}
      UD_Faroese-FarPaHC: {pos: 73.98, bracket: 77.08, 2planar: 77.04, arc-hybrid: 75.07, covington: 73.67}
      UD_Hungarian-Szeged: {pos: 63.63, bracket: 65.21, 2planar: 64.8, arc-hybrid: 62.04, covington: 56.17}
      UD_Lithuanian-HSE: {pos: 26.89, bracket: 34.62, 2planar: 35.38, arc-hybrid: 34.06, covington: 32.92}
      UD_Maltese-MUDT: {pos: 70.95, bracket: 75.5, 2planar: 75.3, arc-hybrid: 71.69, covington: 70.32}
      UD_Marathi-UFAL: {pos: 64.08, bracket: 66.75, 2planar: 67.96, arc-hybrid: 69.66, covington: 64.56}
      UD_Tamil-TTB: {pos: 52.79, bracket: 60.03, 2planar: 56.61, arc-hybrid: 59.58, covington: 54.95}
      UD_Telugu-MTG: {pos: 85.44, bracket: 88.49, 2planar: 88.63, arc-hybrid: 87.1, covington: 86.82}
      UD_Wolof-WTB: {pos: 73.11, bracket: 77.17, 2planar: 76.95, arc-hybrid: 74.01, covington: 70.86}
