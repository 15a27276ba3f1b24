"""Judges that duelist calls itself, and the runner that keeps them busy."""
