"""Limits and errors, measured on photos that a fit has not seen."""
