# Needs the data from `lexscore data semeval2020 --from ...`, run at the top of the clone.
version: 2
title: SemEval-2020 Task 1
description: An open benchmark of lexical semantic change in four languages
image: ../../pages/logo.png
terms: ../terms.md
pages:
  - {title: Overview, file: overview.md}
  - {title: Evaluation, file: evaluation.md}
  - {title: Data, file: data.md}
docker_image: codalab/codalab-legacy:py312
enable_detailed_results: true
registration_auto_approve: true
tasks:
  - index: 0
    name: Test data
    description: Scores with intervals
    reference_data: ../../reference_data/semeval2020
    split: test
    feedback: scores
phases:
  - index: 0
    name: Open benchmark
    start: '2026-01-01 00:00:00'
    tasks: [0]
    max_submissions: 999
    max_submissions_per_day: 5
leaderboards:
  - key: subtask1
    title: Binary change
    submission_rule: Force_Latest_Multiple
    primary_index: 5
    columns:
      - {index: 0, key: subtask1_global, title: Global, sorting: desc, precision: 4}
      - {index: 1, key: task1_english_score, title: English, sorting: desc, precision: 4}
      - {index: 2, key: task1_german_score, title: German, sorting: desc, precision: 4}
      - {index: 3, key: task1_latin_score, title: Latin, sorting: desc, precision: 4}
      - {index: 4, key: task1_swedish_score, title: Swedish, sorting: desc, precision: 4}
      - {index: 5, key: subtask1_rank_key, title: Rank key, sorting: desc, hidden: true}
  - key: subtask2
    title: Graded change
    submission_rule: Force_Latest_Multiple
    primary_index: 5
    columns:
      - {index: 0, key: subtask2_global, title: Global, sorting: desc, precision: 4}
      - {index: 1, key: task2_english_score, title: English, sorting: desc, precision: 4}
      - {index: 2, key: task2_german_score, title: German, sorting: desc, precision: 4}
      - {index: 3, key: task2_latin_score, title: Latin, sorting: desc, precision: 4}
      - {index: 4, key: task2_swedish_score, title: Swedish, sorting: desc, precision: 4}
      - {index: 5, key: subtask2_rank_key, title: Rank key, sorting: desc, hidden: true}
