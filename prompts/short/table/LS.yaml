prompt: "Passage\n{text}\n\n"
