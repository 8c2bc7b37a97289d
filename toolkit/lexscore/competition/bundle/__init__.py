"""`lexscore bundle`: from a competition to the zips that a platform takes."""
