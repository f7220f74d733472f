"""The only package that writes to game tables, and the only source of their view permissions."""
