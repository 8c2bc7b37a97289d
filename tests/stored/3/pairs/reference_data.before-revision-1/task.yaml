name: pairs
title: pairs
unit: pair
groups:
  test: 40
  trial: 10
needs:
- tables.json
- live.tsv
subtasks:
- title: Monolingual
  metric: harmonic
  best: 2
  datasets:
    en:
      lines:
        test: 50
        trial: 10
      scored:
        test: 40
    de:
      lines:
        test: 50
        trial: 10
      scored:
        test: 40
- title: Cross-lingual
  metric: harmonic
  best: 1
  datasets:
    en-de:
      languages:
      - en
      - de
      lines:
        test: 88
        trial: 20
      scored:
        test: 78
