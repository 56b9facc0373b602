"""Documents for people and other libraries to look at."""
