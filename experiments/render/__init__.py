"""Turning numbers into tables, curves and heatmaps."""
