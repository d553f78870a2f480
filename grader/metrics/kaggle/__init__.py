"""Metric files as Kaggle has them: a function `score(solution, submission, row_id_column_name)`."""
