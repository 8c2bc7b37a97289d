# The data was labelled by the annotators of Schlechtweg, McGillivray, Hengchen, Dubossarsky and
# Tahmasebi (2020).
name: semeval2020
title: SemEval-2020 Task 1
unit: word
subtasks:
  - title: "Subtask 1, binary change"
    metric: accuracy
    datasets:
      task1-english:
        title: English
        languages: [en]
        lines: {test: 37}
        answer: answer/task1/english.txt
        gold: truth/task1/english.txt
      task1-german:
        title: German
        languages: [de]
        lines: {test: 48}
        answer: answer/task1/german.txt
        gold: truth/task1/german.txt
      task1-latin:
        title: Latin
        languages: [la]
        lines: {test: 40}
        answer: answer/task1/latin.txt
        gold: truth/task1/latin.txt
      task1-swedish:
        title: Swedish
        languages: [sv]
        lines: {test: 31}
        answer: answer/task1/swedish.txt
        gold: truth/task1/swedish.txt
  - title: "Subtask 2, graded change"
    metric: spearman
    datasets:
      task2-english:
        title: English
        languages: [en]
        lines: {test: 37}
        answer: answer/task2/english.txt
        gold: truth/task2/english.txt
      task2-german:
        title: German
        languages: [de]
        lines: {test: 48}
        answer: answer/task2/german.txt
        gold: truth/task2/german.txt
      task2-latin:
        title: Latin
        languages: [la]
        lines: {test: 40}
        answer: answer/task2/latin.txt
        gold: truth/task2/latin.txt
      task2-swedish:
        title: Swedish
        languages: [sv]
        lines: {test: 31}
        answer: answer/task2/swedish.txt
        gold: truth/task2/swedish.txt
release:
  title: the truth files of Zenodo record 3931969
  fingerprints:
    test:
      task1-english: "0e2682008a5fcc43"
      task1-german: "2d1214105c477c6c"
      task1-latin: "9023bf683b3fc6ab"
      task1-swedish: "2bacdea165e8741f"
      task2-english: "a4a99025dd048231"
      task2-german: "5f44c3f5851c8ffb"
      task2-latin: "ced9300eb9849966"
      task2-swedish: "2acd59440d1ee0db"
  checksums:
    truth/task1/english.txt: 770f637900b7c67806f9b6dd348987762e074aedcabd74e86a7370e077d7c6a7
    truth/task1/german.txt: 74dfcf935cf857e40763ebf383943fcc29cf9f426218b00c4d83081eec2ac06b
    truth/task1/latin.txt: 59905a8fc98bf2ffac720112bf78b4b899f93df121bc6b2b5b59865fb73f8c72
    truth/task1/swedish.txt: d830199c565584cd89d6869b8a644823ac68d0a6662772acb87ef08bacc961ac
    truth/task2/english.txt: e6ce07797f5084fdd474477b0867e769ef6aa6766ce80945d6ec25b9c33779c0
    truth/task2/german.txt: f18caf326771efdcb597e971d6610f3330e539b2bfa1937d56f0f0e9dfef34c6
    truth/task2/latin.txt: 00684566199846774d526b3efdda1358f833d088fd81b8063e96348a2ed44d43
    truth/task2/swedish.txt: f33c4c2396c127665945678cb05a79fdecfc804163b8ee693446b93cf88bf26d
