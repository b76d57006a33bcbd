"""The papers' claims, and a verdict on each that is computed from the record."""
