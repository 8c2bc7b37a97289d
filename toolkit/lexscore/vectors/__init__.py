"""Word-vector files, and runs made from them."""
