# Each method's own defaults.
name: none
