"""Splitting a corpus, scoring setups on held-out texts, and testing their differences."""
