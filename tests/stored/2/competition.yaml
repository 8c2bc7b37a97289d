# Set the dates (UTC, in quotes), then run: lexscore bundle
version: 2
title: stored
description: A lexical semantics shared task
image: pages/logo.png
terms: pages/terms.md
pages:
- title: Overview
  file: pages/overview.md
- title: Evaluation
  file: pages/evaluation.md
- title: Data
  file: pages/data.md
docker_image: codalab/codalab-legacy:py312
enable_detailed_results: true
registration_auto_approve: true
tasks:
- index: 0
  name: Evaluation
  description: On the test data
  reference_data: reference_data
  split: test
  feedback: live
phases:
- index: 0
  name: Evaluation
  description: On the test data
  start: '2027-01-31 00:00:00'
  end: '2027-02-20 23:59:59'
  tasks:
  - 0
  max_submissions: 2
  max_submissions_per_day: 2
leaderboards:
- key: subtask1
  title: Results
  submission_rule: Force_Latest_Multiple
  primary_index: 3
  columns:
  - index: 0
    key: subtask1_global
    title: Global
    sorting: desc
    precision: 4
  - index: 1
    key: en_score
    title: en
    sorting: desc
    precision: 4
  - index: 2
    key: de_score
    title: de
    sorting: desc
    precision: 4
  - index: 3
    key: subtask1_rank_key
    title: Rank key
    sorting: desc
    precision: 4
    hidden: true
