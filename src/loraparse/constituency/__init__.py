"""Phrase-structure trees: turning them into dependencies, scoring them, and sorting their errors."""
