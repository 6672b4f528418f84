"""`knightstour puzzle`: set a puzzle with one solution."""
