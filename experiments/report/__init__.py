"""Comparing the methods of a study: statistics, tables and figures on one page."""
