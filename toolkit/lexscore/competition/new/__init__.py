"""`lexscore new`: from tables of ratings to a competition's folder."""
