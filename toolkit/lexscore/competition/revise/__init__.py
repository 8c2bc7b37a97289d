"""`lexscore revise`: corrected gold under the same public lists."""
