"""`deferlab evaluate`: its columns, its options, and the files that it writes."""
