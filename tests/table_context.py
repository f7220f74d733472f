"""The site's part of a table's template context, for tests that render a game's screen without a stored table."""

TABLE_CONTEXT = dict.fromkeys(["about", "awaited", "clock", "leaving", "link", "title", "watch_link"], "")
