"""From predictions to scores, intervals and diagnostics."""
