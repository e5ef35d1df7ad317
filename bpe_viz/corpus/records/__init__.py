"""Text that lies in the fields of JSON, CSV or Parquet records."""
