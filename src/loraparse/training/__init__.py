"""Training adapters: recipes, examples, batches, the trainers, and merging."""
