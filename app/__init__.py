"""The front door: the table of back ends, the public verbs, formats, pictures and commands."""
