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
  title: the release of 10 January 2017
  url: http://alt.qcri.org/semeval2017/task2/data/uploads/semeval2017-task2.zip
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
  checksums:
    de-es.test.data.txt: eddc79ac24124b63336c6153dcf7f99bfd89437739106dc12a43ef8b665b9a8f
    de-es.test.gold.txt: 02aa0430512540191e943efae49f221f065f21b128843a5886f1e91d06fd6843
    de-es.trial.data.txt: 4667060e38b5feddcb68cf51a1392ff10834aeb1ee03a0b8901cdba925f6fe92
    de-es.trial.gold.txt: 9a664822f6522a1ac1c7ea2d1ea1474ee0be21c87e9178d175c6ffaf8e173a42
    de-fa.test.data.txt: 2e39ec8676577cc50c024aab7838c6bf808442247130eee2cec5deca21e24146
    de-fa.test.gold.txt: 49197365fdf771d25384f9424105596d3c2d44485257add467bf659b9589f153
    de-fa.trial.data.txt: 82f5010b6ad8eb0b8c3fac8ffe43b1932081a0333d7bc7a09748df8e7f3b149e
    de-fa.trial.gold.txt: 2c4e1d4aa6234993cac0e3e93fa0edcd0fc3d7327a032386ce80f408c674f7b7
    de-it.test.data.txt: 99c3b3bf423e81d9831246b01cad415f750a84f2d9f84d23c2a16052324a6dbe
    de-it.test.gold.txt: aceb8ae875385d4d3795aa5ff7384b3e2cf0b0763921ec8cb08948d4d9ef4f4c
    de-it.trial.data.txt: 3177e2e6af091b28e00d62d65aa911400fcfce2c25452260dbe6757a9793a4cd
    de-it.trial.gold.txt: 67443ecac8de5cfe4ccb03812339efd13954320fe1e953a361f2c39396a0716a
    de.test.data.txt: c4d851edc2bc2b7c8e2816582642e7a57431ef00173d8dfa3505e00e1bb8bb23
    de.test.gold.txt: 42899626516b0fc39cbf58c67499e3a14c0e2e5b533dd979d11a8042064409da
    de.trial.data.txt: 2e8457c14e96bbb1bf76e6bc456aba313bf1f98ed7bf184eeaba884d9e3d3fec
    de.trial.gold.txt: 0efc7e87684384f5c713c6669f9ce35f11d810d6d20592e9bac4552fc152484d
    en-de.test.data.txt: 8006314f60f1179040859bf5aafb3898dcd650f01f47467636dcb4ceaf945b9e
    en-de.test.gold.txt: dcff943d50ad41343602af39dcb44ade711f8b541d50500863c83845e3921d15
    en-de.trial.data.txt: edc6a83edc451c0d98bfd57eeb115fd76931c396cdfa446e02f6fa08c09b9622
    en-de.trial.gold.txt: 8dbb344f862b04a396dd1ab154c9aea3506d0a097b073dc1b02f866486a19a21
    en-es.test.data.txt: 66045c5963f743c76645a548c0b214ffff234b10d08ab5f6a19719d861050beb
    en-es.test.gold.txt: 507c8930c7636036fc66b0f1f759149142ee78b71249d0f73c6ba606e28c0708
    en-es.trial.data.txt: 0cc55a770d176a4953bda1e128f829c52c1a24fbb1a60df14aefb39676b46b32
    en-es.trial.gold.txt: bd8292a92aafd1e1226223b47004baf6cb1d7f320dd8a95dacd73806d2a7b5e6
    en-fa.test.data.txt: 7104c67bcab5f40c21430500317d8b98251b098d7bfd872a40ac07446d074478
    en-fa.test.gold.txt: d8ff8dfa56a87777ec826cf863741d18ca3857da5f44d1592a41064952dd6d67
    en-fa.trial.data.txt: b77ce2b54bd13df2123ea0343d8eb478368a0ab7b33138fa42215f61d4eb5e74
    en-fa.trial.gold.txt: c30a95c23ac71dcdfcd076fb844e931e875ef3c80317ee3bb987a2e21d2786d2
    en-it.test.data.txt: 9581c68264038c7d24880e1f7363801315dc035633ed88ad5c8ca64635b6dcbb
    en-it.test.gold.txt: 6d2f6fa9826403ef343fb7f798d8b7b66bd2fd2bfcd43b0328ce5e2c072c6852
    en-it.trial.data.txt: f98587266863305420c6d5b01b02d894adc8f32e6c560780ad11bf1a801a6e61
    en-it.trial.gold.txt: ae3743b5e4084b6e78fa3b6acd0b2f6f70196ffb358f747dcd6aa4a1bcc14102
    en.test.data.txt: 1b0e4502d52232ff354f272bb98e107be8c4db3fedaa58e8ced7e7baf4546d75
    en.test.gold.txt: 7420b45ad1a6adc3068e75a078bb9fc94ed929a8f6b5959b3ed88c55a63dc5e8
    en.trial.data.txt: ce47e5c114b67e4fbffd944e8f5d96378c467e754b466a964464f65827cc7618
    en.trial.gold.txt: 075b3a102dcca2343b6cbdc8901589e6d57a351fb406d21104481d5970fec909
    es-fa.test.data.txt: 41d3aa241d095dbe87802b8d314e1e07c3d7777744da925764bd3f3112e43343
    es-fa.test.gold.txt: cb9f8b27b5313b63b56246493d7d07e9bd1a3c262b62464db05be25d1c58e1f7
    es-fa.trial.data.txt: 2d8a0489817f6ed496bbd752f0b435d68255179df4b62256677da9ca5fb66e08
    es-fa.trial.gold.txt: a2a11d2dd2632a145458633d494c84daccab78c00f2a2a761927e277f8b7f9e4
    es-it.test.data.txt: db0406aa5d4122fe238d112472ea450002fa71d6dd387cb3f26ecb73d0cb2b61
    es-it.test.gold.txt: 53be42265487077f51f32deb8ff2332d9e572ec2626763f8ff2b921afb5ea04e
    es-it.trial.data.txt: aa212514cec7bc522d4500e36d14479b12b312be488f8cbdbb390dc6f72c6585
    es-it.trial.gold.txt: 19edff75eca97c973c11de5baef4f269f08cf42c1892284bfb48ad5eaf4950cb
    es.test.data.txt: 5c3ed9ba49b5436788fb89b88daa849307b1677fe0e5cb2cc69c4d01e9a937f8
    es.test.gold.txt: f9a789b8c5ae618d4b5edafc9e9e3ab258bf1c72be62c508d8efab017d6af0a4
    es.trial.data.txt: 78ba61b7e46c938996f2ee6b721885ed210cf206d22b47c416d626a9ce47905d
    es.trial.gold.txt: 443ae8065a2a401c2d6cf35308abd5203b2963ad32da459a0952e2a32197abb0
    fa.test.data.txt: 0594a3e9443b034b23e0c486d23ae8e216d55650e82d49219d9d3db271399000
    fa.test.gold.txt: db43facc06907dfd4a598ad1c5023198722c5c8ba241412f7c2e85251e3080f3
    fa.trial.data.txt: c50e2b65954ac23038d660bda91238e34760b3de9301edbb904f267fbd944c82
    fa.trial.gold.txt: 7ea2237ddef95e54c9c2b342003cfec8e2b8c563f585a56f7a051ae87f4a2f32
    it-fa.test.data.txt: 3bacafaf5c5e135172cde987e5b07591cdf84a1660d3488a5429a6cb3c749d5e
    it-fa.test.gold.txt: 0327e3103fa099b0d6646d99a2960fa57c8c3efec99e5bfc4521d03e8894f4a5
    it-fa.trial.data.txt: 70652be4922742ec4df67177b5d50584dad611a0a817ef30e59763f79ea151b2
    it-fa.trial.gold.txt: 7d0e04f942056b2bb82593752f8f3690792d9e0a14d11a616b0b22cfe60f2eec
    it.test.data.txt: 898bab95430d3ace04653035cef51dd302ded309e04a6ef3cf31c1a7291ba382
    it.test.gold.txt: 9399ef9e2b931a66407da0c99d65cd1d67a1578523373433f8108f1ca42d8e9d
    it.trial.data.txt: da2568fed0ce9e1604bf35a713551498d5395da225c9da3fa3fb533188fe0b32
    it.trial.gold.txt: 4ef9b624568f583ecf842e1733e9e2bf3897bad0abbbc247b5e261fca3e9b049
