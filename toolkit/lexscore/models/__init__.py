"""Word-similarity models: `predict` makes a run from one, and `compare` ranks several."""
