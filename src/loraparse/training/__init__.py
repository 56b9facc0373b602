"""Training adapters: recipes, examples, batches, the TRL run, merging and experiments."""
