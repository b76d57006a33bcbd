"""AutoSelector, which compares five cheap and different rankings by cross-validation."""
