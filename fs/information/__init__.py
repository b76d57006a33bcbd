"""Binning and mutual information, for the information filters and for AutoSelector."""
