"""What to compare next."""
