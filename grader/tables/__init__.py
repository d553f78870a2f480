"""Tables as people save them: CSV, workbooks, Parquet and JSON."""
