"""Results in the formats that a platform does not need."""
