name: demo
title: Word similarity demo (model-labelled)
stands_in_for: semeval2017
run_limit: 2
aligned: true
subtasks:
  - title: "Subtask 1, monolingual"
    metric: harmonic
    best: 4
    datasets:
      en: {title: English, lines: {trial: 10, test: 40}}
      de: {title: German, lines: {trial: 10, test: 40}}
      es: {title: Spanish, lines: {trial: 10, test: 40}}
      it: {title: Italian, lines: {trial: 10, test: 40}}
      fa: {title: Farsi, lines: {trial: 10, test: 40}}
  - title: "Subtask 2, cross-lingual"
    metric: harmonic
    best: 6
    datasets:
      de-es: {title: German-Spanish, languages: [de, es], lines: {trial: 20, test: 80}}
      de-fa: {title: German-Farsi, languages: [de, fa], lines: {trial: 20, test: 80}}
      de-it: {title: German-Italian, languages: [de, it], lines: {trial: 20, test: 80}}
      en-de: {title: English-German, languages: [en, de], lines: {trial: 20, test: 78}}
      en-es: {title: English-Spanish, languages: [en, es], lines: {trial: 20, test: 78}}
      en-fa: {title: English-Farsi, languages: [en, fa], lines: {trial: 20, test: 78}}
      en-it: {title: English-Italian, languages: [en, it], lines: {trial: 20, test: 78}}
      es-fa: {title: Spanish-Farsi, languages: [es, fa], lines: {trial: 20, test: 80}}
      es-it: {title: Spanish-Italian, languages: [es, it], lines: {trial: 20, test: 80}}
      it-fa: {title: Italian-Farsi, languages: [it, fa], lines: {trial: 20, test: 78}}
