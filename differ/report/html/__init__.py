"""One HTML file that works offline. Pictures are laid out here, and drawn by its script."""
