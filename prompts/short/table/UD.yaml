# Wording for a small base model, which follows no instructions and only pays for their tokens.
prompt: "{language} {count}\n{text}\n{rows}\n"
# The index before a word finds the word for its row of the answer. The one after it can be copied as a head's index.
row: "{index} {form}{index}\n"
