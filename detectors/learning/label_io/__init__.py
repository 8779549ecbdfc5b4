"""Label tables in CSV and TSV."""
