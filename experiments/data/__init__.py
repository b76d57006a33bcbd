"""Which samples and features a method sees."""
