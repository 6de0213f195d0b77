"""The use cases. The package exports them, and the commands call them."""
