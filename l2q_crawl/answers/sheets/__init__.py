"""Reading the sheet that a user brings, which may be an earlier output."""
