"""The leaderboards, as the pages and the API both read them."""
