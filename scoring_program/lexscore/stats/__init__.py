"""Arrays in, numbers out. Gold comes before the system in every signature."""
