"""What makes the model fast. None of it changes which tours there are."""
