"""AutoSelector: a race between five cheap, unlike ways of ranking columns."""
