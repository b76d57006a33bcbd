# One stratified split a seed.
name: holdout
