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
  reference_data: gold
  split: test
  feedback: blind
phases:
- index: 0
  name: Evaluation
  description: On the test data
  start: '2027-01-30 00:00:00'
  end: '2027-02-19 23:59:59'
  tasks:
  - 0
  max_submissions: 2
  max_submissions_per_day: 2
leaderboards:
- key: subtask1
  title: Results
  submission_rule: Force_Latest_Multiple
  primary_index: 1
  columns:
  - index: 0
    key: no_score
    title: 'no'
    sorting: desc
    precision: 4
  - index: 1
    key: subtask1_rank_key
    title: Rank key
    sorting: desc
    precision: 4
    hidden: true
