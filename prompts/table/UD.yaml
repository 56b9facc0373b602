prompt: |
  Parse the sentence. Write a row for each word: index, universal tag, index of its head (0 for the root), relation.
  Language:
  {language}

  Sentence:
  {text}

  Words ({count}):
  {rows}
  Answer:
# The names of the optional columns, which the prompt gives after "relation".
LEMMA: lemma
FEATS: features
