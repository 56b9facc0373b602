"""Text, documents, CoNLL-U, treebanks and trees. Nothing here imports torch."""
