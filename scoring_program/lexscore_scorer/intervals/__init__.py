"""Confidence intervals. Nothing here reaches scores.txt."""
