"""The pages of ``results/``."""
