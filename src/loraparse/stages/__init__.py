"""The three stages, applied to documents: sentences and languages, then words, then trees."""
