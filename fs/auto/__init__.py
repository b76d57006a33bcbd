"""AutoSelector, which compares five cheap and unlike rankings by cross-validation."""
