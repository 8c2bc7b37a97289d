"""Tables of human ratings, as they are published: from cells to datasets with gold."""
