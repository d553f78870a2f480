"""What an author needs to add a challenge: tables, scaffolds and the starter notebook."""
