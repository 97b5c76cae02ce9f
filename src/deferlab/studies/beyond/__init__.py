"""Questions that the first paper leaves open. docs/findings.md has the answers."""
