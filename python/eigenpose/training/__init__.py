"""From photos to the contents of a model; pipeline.py calls the stages in order."""
