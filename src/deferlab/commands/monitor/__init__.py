"""`deferlab monitor`: whether the lists of some months kept their limits."""
