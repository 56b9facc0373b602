# The opening token takes the attention that models give to their first position, so that the text does not.
# The language is read at the last token before the second reading.
prompt: "#{first}\n{second}"
