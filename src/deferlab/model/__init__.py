"""The model to deploy: fitting it, its arrays, and its file."""
