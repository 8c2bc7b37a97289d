"""Tables of ratings. `resolve` decides how one is read, and `ratings` then reads it that way."""
