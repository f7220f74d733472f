"""Games of induction, and the site that hosts them."""
