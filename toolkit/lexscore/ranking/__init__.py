"""Final rankings: from a heap of runs to tables with significance."""
