# The data, PKU-500, was labelled by twenty students for Wu and Li (2016).
name: nlpcc2016
title: NLPCC-ICCPOL 2016 Chinese word similarity
ignore_extra: true  # The 500 pairs were handed out within a longer list.
subtasks:
  - title: Chinese word similarity
    metric: spearman_with_formula
    datasets:
      zh: {title: Chinese, lines: {test: 500}}
release:
  fingerprints:
    test:
      zh: "35645fc23faf586a"
