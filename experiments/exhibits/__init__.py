"""The tables of the papers, as functions of stored results."""
