# Needs the data from `lexscore data nlpcc2016 --from ...`, run at the top of the clone.
version: 2
title: NLPCC-ICCPOL 2016 Chinese word similarity
description: An open benchmark on the 500 pairs of PKU-500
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
    reference_data: ../../reference_data/nlpcc2016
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
    title: Results
    submission_rule: Force_Latest_Multiple
    primary_index: 1
    columns:
      - {index: 0, key: zh_score, title: Spearman, sorting: desc, precision: 4}
      - {index: 1, key: subtask1_rank_key, title: Rank key, sorting: desc, hidden: true}
