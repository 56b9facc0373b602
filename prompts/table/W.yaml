prompt: |
  Split the sentence into words. Write a row for each: index, form.
  Language:
  {language}

  Sentence:
  {text}

  Answer:
