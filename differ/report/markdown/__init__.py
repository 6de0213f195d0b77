"""Reports in Markdown, for pull requests and release notes."""
