prompt: |
  Name the language of the passage. Then leave a blank line, and copy the passage with one sentence on each line.

  Passage:
  {text}

  Answer:
