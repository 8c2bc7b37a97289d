"""What organisers do before a competition: install data, define tasks, build bundles."""
