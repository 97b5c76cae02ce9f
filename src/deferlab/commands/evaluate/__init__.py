"""`deferlab evaluate`, whose three forms share one request."""
