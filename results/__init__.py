"""The published figures and the committed record, shipped as package data."""
