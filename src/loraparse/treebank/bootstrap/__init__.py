"""Growing a treebank in rounds: a parser drafts, a person corrects, and the parser learns from that."""
