"""Semantic change from dated corpora. Scoring imports nothing from here."""
