"""The static pages that `eleusis report` makes from benchmark runs."""
