"""Making training data for a language that has no treebank."""
