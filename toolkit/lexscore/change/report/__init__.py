"""`change report`: the evaluations of change, as sentences, tables and a page."""
