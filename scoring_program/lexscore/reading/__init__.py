"""Bytes in, arrays or problems out."""
