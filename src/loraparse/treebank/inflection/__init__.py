"""Cross-lingual inflection: a related language's lemmas, with the target language's endings."""
