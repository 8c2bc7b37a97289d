# The data is by Camacho-Collados, Pilehvar, Collier and Navigli (2017) and their annotators.
name: semeval2017
title: SemEval-2017 Task 2
run_limit: 2
aligned: true
subtasks:
  - title: "Subtask 1, monolingual"
    metric: harmonic
    best: 4
    datasets:
      en: {title: English, lines: {trial: 18, test: 500}}
      de: {title: German, lines: {trial: 18, test: 500}}
      es: {title: Spanish, lines: {trial: 18, test: 500}}
      it: {title: Italian, lines: {trial: 18, test: 500}}
      fa: {title: Farsi, lines: {trial: 18, test: 500}}
  - title: "Subtask 2, cross-lingual"
    metric: harmonic
    best: 6
    datasets:
      de-es: {title: German-Spanish, languages: [de, es], lines: {trial: 36, test: 956}}
      de-fa: {title: German-Farsi, languages: [de, fa], lines: {trial: 34, test: 888}}
      de-it: {title: German-Italian, languages: [de, it], lines: {trial: 34, test: 912}}
      en-de: {title: English-German, languages: [en, de], lines: {trial: 34, test: 914}}
      en-es: {title: English-Spanish, languages: [en, es], lines: {trial: 34, test: 978}}
      en-fa: {title: English-Farsi, languages: [en, fa], lines: {trial: 36, test: 952}}
      en-it: {title: English-Italian, languages: [en, it], lines: {trial: 36, test: 970}}
      es-fa: {title: Spanish-Farsi, languages: [es, fa], lines: {trial: 34, test: 914}}
      es-it: {title: Spanish-Italian, languages: [es, it], lines: {trial: 34, test: 967}}
      it-fa: {title: Italian-Farsi, languages: [it, fa], lines: {trial: 36, test: 916}}
release:
  fingerprints:
    trial:
      en: "01636593b48d5f0f"
      de: "0a089be140359427"
      es: "55c4b34431c34050"
      it: "46b979ad484233ee"
      fa: "038d0df6c5b110b9"
      de-es: "4234cdfa498f299b"
      de-fa: "715f15b2bd1f3d31"
      de-it: "0c1b76f5dee33d46"
      en-de: "c582a90cd78aa82c"
      en-es: "115519e3a8b432bc"
      en-fa: "84d8fa898f5e3385"
      en-it: "78ffe1404071773d"
      es-fa: "d2f6174ec6e1b543"
      es-it: "eefc13fc3a74637c"
      it-fa: "5951d26266dedec3"
    test:
      en: "0f015cd140e1ee3c"
      de: "65f7c252276700d0"
      es: "737fdab288e4be88"
      it: "a9befa6d85723962"
      fa: "ac302c75cc21466f"
      de-es: "12b9a03ec7cf742d"
      de-fa: "8aa3709260baeb68"
      de-it: "dfe1e2dc8e0094d8"
      en-de: "d1ae20fcd7b15715"
      en-es: "c28c896e526857b4"
      en-fa: "ebe81056f3471a1e"
      en-it: "83cffda73825df6d"
      es-fa: "81e146c6b6758a58"
      es-it: "f7b312d5d6861b91"
      it-fa: "db960a042a243ef2"
