"""The model to deploy: fitting it, its arrays, its guard, and its file."""
