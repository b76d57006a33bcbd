"""The tables and figures of the papers, as functions of stored results."""
