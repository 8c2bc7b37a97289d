# The SHA-256 of each form in which a file of the official data circulates.
title: the truth files of Zenodo record 3931969
url: ''
checksums:
  truth/task1/english.txt: [770f637900b7c67806f9b6dd348987762e074aedcabd74e86a7370e077d7c6a7]
  truth/task1/german.txt: [74dfcf935cf857e40763ebf383943fcc29cf9f426218b00c4d83081eec2ac06b]
  truth/task1/latin.txt: [59905a8fc98bf2ffac720112bf78b4b899f93df121bc6b2b5b59865fb73f8c72]
  truth/task1/swedish.txt: [d830199c565584cd89d6869b8a644823ac68d0a6662772acb87ef08bacc961ac]
  truth/task2/english.txt: [e6ce07797f5084fdd474477b0867e769ef6aa6766ce80945d6ec25b9c33779c0]
  truth/task2/german.txt: [f18caf326771efdcb597e971d6610f3330e539b2bfa1937d56f0f0e9dfef34c6]
  truth/task2/latin.txt: [00684566199846774d526b3efdda1358f833d088fd81b8063e96348a2ed44d43]
  truth/task2/swedish.txt: [f33c4c2396c127665945678cb05a79fdecfc804163b8ee693446b93cf88bf26d]
