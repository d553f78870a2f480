"""What any program needs: problems, atomic files, stored formats, seeds and text."""
