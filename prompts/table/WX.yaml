prompt: |
  Split the sentence into words. Write a row for each: index, form, language-specific tag.
  Language:
  {language}

  Sentence:
  {text}

  Answer:
