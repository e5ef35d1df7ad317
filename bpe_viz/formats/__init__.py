"""Internal. Stored files: one module a format, and `table` to list them."""
