"""``featsift select``: from a user's file to its best columns, with a held-out score and a report."""
