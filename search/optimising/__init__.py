"""The best tour: one `driver`, its `incumbent`, and the searches that improve on that."""
