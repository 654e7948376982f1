"""`python -m eigenpose`, for when the `eigenpose` script is not on the path."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
