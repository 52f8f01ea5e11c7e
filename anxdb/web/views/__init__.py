"""The console's pages. Each view parses a request, calls the lab or a stage, and renders."""
