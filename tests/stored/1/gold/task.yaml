name: stored
title: stored
unit: pair
run_limit: 2
subtasks:
- title: stored
  metric: spearman
  best: 1
  datasets:
    'no':
      lines:
        test: 4
      scored:
        test: 3
