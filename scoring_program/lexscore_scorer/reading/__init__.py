"""Bytes in; checked values or problems out. Only gold.py turns gold into numbers."""
