"""Reading signal files and sheets into recordings and checked rows."""
