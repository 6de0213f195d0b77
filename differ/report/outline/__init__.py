"""What reports for people say. Text, Markdown, HTML and SVG all show the same outline."""
