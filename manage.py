#!/usr/bin/env python
"""The same as the installed `eleusis` command."""

from eleusis_site.cli import main

if __name__ == "__main__":
    main()
