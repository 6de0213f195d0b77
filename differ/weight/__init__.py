"""What each include costs, and which can go."""
