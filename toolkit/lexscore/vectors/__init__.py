"""Word vectors, from files and from Python objects."""
