# loraparse baseline train --recipe bilstm --treebank UD_Wolof-WTB --output runs/wolof-bilstm
#
# Word and character-LSTM embeddings under two BiLSTM layers, trained from nothing.
network: bilstm
encoding: bracket
tags: none

training:
  epochs: 80
  max_steps: 4000
