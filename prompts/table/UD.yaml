prompt: |
  Parse the sentence. Write a row for each word: index, universal tag, index of its head (0 for the root), relation.
  Language:
  {language}

  Sentence:
  {text}

  Words ({count}):
  {rows}
  Answer:
# One word's row in {rows}.
row: "{index}\t{form}\n"
# The names of the optional columns. They are inserted at the first "relation." in the prompt, if it has one.
LEMMA: lemma
FEATS: features
