"""Batch attention: the second phase of G-FS and of A-SFS."""
