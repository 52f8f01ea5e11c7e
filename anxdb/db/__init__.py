"""The record, the Parquet store and the relations that SQL sees."""
