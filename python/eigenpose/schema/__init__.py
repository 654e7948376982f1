"""What a model holds, and how that is written to a file."""
