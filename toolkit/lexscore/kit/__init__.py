"""The modules that a starting kit carries. They need only the scorer, numpy and PyYAML."""
