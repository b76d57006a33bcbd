"""What users bring: their folders, selectors and tables."""
