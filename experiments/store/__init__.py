"""Saving results, and reading them as one typed frame."""
