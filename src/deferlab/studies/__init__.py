"""What belongs to one paper or experiment: its design, its summaries and its claims."""
