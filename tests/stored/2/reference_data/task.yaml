name: stored
title: stored
unit: pair
subtasks:
- title: stored
  metric: harmonic
  best: 2
  datasets:
    en:
      lines:
        test: 30
      scored:
        test: 23
    de:
      lines:
        test: 30
      scored:
        test: 24
revision: 1
