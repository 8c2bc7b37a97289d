"""Each word's distance between periods, in the real corpus and in its controls."""
