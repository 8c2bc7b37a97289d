name: items
title: items
unit: item
groups:
  test: 6
  dev: 2
needs:
- tables.json
- en.test.items.jsonl
- en.dev.items.jsonl
subtasks:
- title: items
  metric: spearman
  best: 1
  datasets:
    en:
      lines:
        test: 18
        dev: 6
