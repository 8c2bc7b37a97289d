# The SHA-256 of each form in which a file of the official data circulates.
title: the PKU-500 table
url: ''
checksums:
  zh.test.gold.txt: [e0fb9ab5cf347b6437a5c40b3bc769460ccb6374f2c967c7b57cea64b5702b70, 0ac6f546d10588c95a4f4ad2afb11d43b10b386dc022ecda04de1801ac9130c2]
