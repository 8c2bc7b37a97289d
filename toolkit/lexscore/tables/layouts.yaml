# Published tables, known by their exact header. A layout gives what the options of `new` would:
# `columns` are the words, then the ratings. `gold` names a published score that stands in for their mean.
# With `datasets`, each is one of several in the table. `extra` columns may follow the header.
# A `companion` is a file beside the table with more columns for the same rows.

- name: SimLex-999
  header: word1|word2|POS|SimLex999|conc(w1)|conc(w2)|concQ|Assoc(USF)|SimAssoc333|SD(SimLex)
  columns: [word1, word2, SimLex999]

- name: WordSim-353, set 1
  header: Word 1|Word 2|Human (mean)|1|2|3|4|5|6|7|8|9|10|11|12|13
  columns: [Word 1, Word 2, 4-16]
  gold: Human (mean)
  scale: [0, 10]

- name: WordSim-353, set 2
  header: Word 1|Word 2|Human (mean)|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16
  columns: [Word 1, Word 2, 4-19]
  gold: Human (mean)
  scale: [0, 10]

# The words of all languages but English are in a second file, whose rows have the same IDs.
- name: Multi-SimLex
  header: ID|ENG 1|ENG 2|PoS|ARA|CMN|CYM|ENG|EST|FIN|FRA|HEB|POL|RUS|SPA|SWA|YUE
  extra: [scores, translation]
  companion: translation.csv
  scale: [0, 6]
  datasets:
    ara: [ARA 1, ARA 2, ARA]
    cmn: [CMN 1, CMN 2, CMN]
    cym: [CYM 1, CYM 2, CYM]
    eng: [ENG 1, ENG 2, ENG]
    est: [EST 1, EST 2, EST]
    fin: [FIN 1, FIN 2, FIN]
    fra: [FRA 1, FRA 2, FRA]
    heb: [HEB 1, HEB 2, HEB]
    pol: [POL 1, POL 2, POL]
    rus: [RUS 1, RUS 2, RUS]
    spa: [SPA 1, SPA 2, SPA]
    swa: [SWA 1, SWA 2, SWA]
    yue: [YUE 1, YUE 2, YUE]

# An item is a pair of uses, in either order. 0 means "cannot decide".
- name: DURel judgments
  header: identifier1|identifier2|annotator|judgment|comment|lemma
  extra: [round, group]
  columns: [identifier1, identifier2, judgment]
  rater: annotator
  missing: ['0']
  scale: [1, 4]
  swapped: same

- name: DURel or SURel change scores
  header: Lexeme|POS|LSC|frequency Dta18|frequency Dta19
  columns: [Lexeme, LSC]

- name: DURel or SURel change scores
  header: Lexeme|POS|LSC|frequency SdeWaC|frequency Cook
  columns: [Lexeme, LSC]

- name: word usage graph statistics (DWUG, NorDiaChange, LSCDiscovery)
  header: "lemma|grouping|nodes|nodes1|nodes2|cluster_freq_dist|cluster_freq_dist1|cluster_freq_dist2|\
    cluster_prob_dist|cluster_prob_dist1|cluster_prob_dist2|change_binary|change_binary_gain|\
    change_binary_loss|change_graded|k1|n1|k2|n2|EARLIER|LATER|COMPARE"
  extra: [note]
  datasets: &change
    graded: [lemma, change_graded]
    binary: [lemma, change_binary]

- name: word usage graph statistics (DWUG since 2023)
  header: "lemma|grouping|nodes|nodes1|nodes2|cluster_freq_dist|cluster_freq_dist1|cluster_freq_dist2|\
    cluster_prob_dist|cluster_prob_dist1|cluster_prob_dist2|cluster_number|cluster_number1|cluster_number2|\
    change_binary|change_binary_gain|change_binary_loss|change_graded|k1|n1|k2|n2|EARLIER|LATER|COMPARE"
  extra: [note]
  datasets: *change

- name: NorDiaChange
  header: lemma|change_binary|change_binary_gain|change_binary_loss|change_graded|EARLIER|LATER|COMPARE
  datasets: *change
