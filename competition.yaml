# Codabench's format. `lexscore bundle` checks it, and builds one competition per subtask for
# Codabench and for CodaLab. docs/competitions.md explains each part.
version: 2
title: SemEval-2017 Task 2
description: Multilingual and cross-lingual word similarity in English, German, Spanish, Italian and Farsi
image: pages/logo.png
terms: pages/terms.md
pages:
  - {title: Overview, file: pages/overview.md}
  - {title: Evaluation, file: pages/evaluation.md}
  - {title: Data, file: pages/data.md}
docker_image: codalab/codalab-legacy:py312
enable_detailed_results: true
registration_auto_approve: true

# `split` and `feedback` are lexscore's own keys. Feedback is blind, live, scores or full.
tasks:
  - index: 0
    name: Trial data
    description: Scores, plots and the pairs ranked most wrongly
    scoring_program: scoring_program
    reference_data: reference_data/semeval2017
    split: trial
    feedback: full
  - index: 1
    name: Test data, evaluation
    description: For the official ranking
    scoring_program: scoring_program
    reference_data: reference_data/semeval2017
    split: test
    feedback: blind
  - index: 2
    name: Test data, after the deadline
    description: Scores with intervals, once the gold is in place
    scoring_program: scoring_program
    reference_data: reference_data/semeval2017
    split: test
    feedback: scores  # Built blind while the evaluation phase has not ended.

# Dates are UTC and stay in quotes. The deadline was 30 January 2017, 23:59 GMT-9.
phases:
  - index: 0
    name: Practice
    description: Try your system and your file format on the trial data.
    start: '2016-08-01 00:00:00'
    end: '2017-01-08 23:59:59'
    tasks: [0]
    max_submissions: 999
    max_submissions_per_day: 100
  - index: 1
    name: Evaluation
    description: The runs that are ranked.
    start: '2017-01-09 00:00:00'
    end: '2017-01-31 08:59:59'
    tasks: [1]
    max_submissions: 2
    max_submissions_per_day: 2
  - index: 2
    name: Post-evaluation
    description: Open-ended scoring on the test data, outside the official ranking.
    start: '2017-01-31 09:00:00'
    tasks: [2]
    max_submissions: 999
    max_submissions_per_day: 5

# Each bundle takes the board whose key is its subtask. The hidden rank key orders the board:
# it is the global score, or -2 for a run without one.
leaderboards:
  - key: subtask1
    title: Monolingual
    submission_rule: Force_Latest_Multiple
    primary_index: 6
    columns:
      - {index: 0, key: subtask1_global, title: Global, sorting: desc, precision: 4}
      - {index: 1, key: en_score, title: English, sorting: desc, precision: 4}
      - {index: 2, key: de_score, title: German, sorting: desc, precision: 4}
      - {index: 3, key: es_score, title: Spanish, sorting: desc, precision: 4}
      - {index: 4, key: it_score, title: Italian, sorting: desc, precision: 4}
      - {index: 5, key: fa_score, title: Farsi, sorting: desc, precision: 4}
      - {index: 6, key: subtask1_rank_key, title: Rank key, sorting: desc, precision: 4, hidden: true}
  - key: subtask2
    title: Cross-lingual
    submission_rule: Force_Latest_Multiple
    primary_index: 11
    columns:
      - {index: 0, key: subtask2_global, title: Global, sorting: desc, precision: 4}
      - {index: 1, key: de_es_score, title: DE-ES, sorting: desc, precision: 4}
      - {index: 2, key: de_fa_score, title: DE-FA, sorting: desc, precision: 4}
      - {index: 3, key: de_it_score, title: DE-IT, sorting: desc, precision: 4}
      - {index: 4, key: en_de_score, title: EN-DE, sorting: desc, precision: 4}
      - {index: 5, key: en_es_score, title: EN-ES, sorting: desc, precision: 4}
      - {index: 6, key: en_fa_score, title: EN-FA, sorting: desc, precision: 4}
      - {index: 7, key: en_it_score, title: EN-IT, sorting: desc, precision: 4}
      - {index: 8, key: es_fa_score, title: ES-FA, sorting: desc, precision: 4}
      - {index: 9, key: es_it_score, title: ES-IT, sorting: desc, precision: 4}
      - {index: 10, key: it_fa_score, title: IT-FA, sorting: desc, precision: 4}
      - {index: 11, key: subtask2_rank_key, title: Rank key, sorting: desc, precision: 4, hidden: true}
