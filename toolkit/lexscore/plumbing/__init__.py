"""Helpers that know nothing of lexical semantics: compressed files, progress bars, extras, questions."""
