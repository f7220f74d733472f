"""Cards: find the secret rule that accepts or rejects each card, alone or in a team."""
