"""`tclf audit`: what is wrong with a labelled corpus, and what to label next."""
