"""The graph network of G-FS, and its two engines."""
