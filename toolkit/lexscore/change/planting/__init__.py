"""Synthetic change, planted in a real corpus."""
