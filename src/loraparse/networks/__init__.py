"""The torch parts that training, engines and baselines share."""
