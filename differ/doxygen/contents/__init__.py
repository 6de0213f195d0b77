"""What an output shows of its files' code. Only a command that needs names reads this."""
