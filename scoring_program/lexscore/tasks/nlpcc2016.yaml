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
  title: the PKU-500 table
  fingerprints:
    test:
      zh: "35645fc23faf586a"
  checksums:
    zh.test.gold.txt: >-  # Without and with the ID column.
      e0fb9ab5cf347b6437a5c40b3bc769460ccb6374f2c967c7b57cea64b5702b70
      0ac6f546d10588c95a4f4ad2afb11d43b10b386dc022ecda04de1801ac9130c2
