"""From configs or Python objects to typed runs."""
