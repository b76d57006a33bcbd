"""The harness: it plans, runs, stores, tracks and reports experiments."""
