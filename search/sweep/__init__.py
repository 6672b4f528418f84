"""The frontier sweep."""
