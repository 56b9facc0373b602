"""Growing a treebank in rounds: a parser drafts trees, a person corrects them, and the parser is retrained."""
