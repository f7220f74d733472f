"""Django-free code that knows no game: structs, seeded RNGs, formatting, charts and spreadsheets."""
