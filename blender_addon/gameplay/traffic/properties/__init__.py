"""What cars store."""
