"""What only the toolkit reads: ratings, large streams, and answers held in Python."""
