prompt: "{language}\n{text}\n\n"
