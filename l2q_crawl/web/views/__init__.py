"""What the pages show and the API returns."""
