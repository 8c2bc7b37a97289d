# Set the dates (UTC, in quotes): each phase starts a second after the one before ends.
version: 2
title: items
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
  name: Development
  description: On the dev data
  reference_data: reference_data
  split: dev
  feedback: scores
- index: 1
  name: Evaluation
  description: On the test data
  reference_data: reference_data
  split: test
  feedback: blind
- index: 2
  name: Post-evaluation
  description: On the test data
  reference_data: reference_data
  split: test
  feedback: scores
phases:
- index: 0
  name: Development
  description: On the dev data
  start: '2027-01-02 00:00:00'
  end: '2027-01-31 23:59:59'
  tasks:
  - 0
  max_submissions: 100
  max_submissions_per_day: 5
- index: 1
  name: Evaluation
  description: On the test data
  start: '2027-02-01 00:00:00'
  end: '2027-02-21 23:59:59'
  tasks:
  - 1
  max_submissions: 2
  max_submissions_per_day: 2
- index: 2
  name: Post-evaluation
  description: On the test data
  start: '2027-02-22 00:00:00'
  tasks:
  - 2
  max_submissions: 100
  max_submissions_per_day: 5
leaderboards:
- key: subtask1
  title: Results
  submission_rule: Force_Latest_Multiple
  primary_index: 1
  columns:
  - index: 0
    key: en_score
    title: en
    sorting: desc
    precision: 4
  - index: 1
    key: subtask1_rank_key
    title: Rank key
    sorting: desc
    precision: 4
    hidden: true
