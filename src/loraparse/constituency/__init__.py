"""Phrase-structure trees: converting them to dependencies, scoring them, and classifying a parser's errors."""
