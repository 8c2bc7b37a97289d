# The data was labelled by the annotators of Schlechtweg, McGillivray, Hengchen, Dubossarsky and
# Tahmasebi (2020).
name: semeval2020
title: SemEval-2020 Task 1
unit: word
groups: none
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
