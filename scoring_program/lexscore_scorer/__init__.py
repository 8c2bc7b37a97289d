"""The scorer: all that a platform runs. Start at ../evaluate.py."""

VERSION = "1.3.0"
