"""Sparse networks trained by SET: what GradEnFS and QS both read."""
