"""The web app of `l2q serve`: pages and a JSON API over a store."""
