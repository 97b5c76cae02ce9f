"""The same protocol as `stock`, without its repeated work."""
