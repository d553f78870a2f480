"""Marks by hand: sharing out the work, and taking the sheets back."""
