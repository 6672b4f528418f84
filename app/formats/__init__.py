"""Reading and writing boards and tours."""
