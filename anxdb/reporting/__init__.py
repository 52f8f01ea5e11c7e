"""Tables, figures and exports, from the record."""
