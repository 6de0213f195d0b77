"""Read-only file trees, so that a folder, an archive and a git revision read alike."""
