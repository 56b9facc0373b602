"""What a stage is asked and answers, free of any model."""
