"""Dated text. `resolve` gives its files, dates and bins, and `tokenise` then reads it that way."""
