"""The first paper, by Endrizzi et al.: its summaries, claims, exhibits and report."""
