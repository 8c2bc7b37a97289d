import numpy as np


def within_sd(gold, system, ratings):
    """The share of answers that are nearer to the raters' mean than 1, or than their standard deviation."""
    return np.mean(np.abs(system - gold) < np.maximum(1, np.nanstd(ratings, axis=1, ddof=1)))
