"""Assessing the features of one table of a user's."""
