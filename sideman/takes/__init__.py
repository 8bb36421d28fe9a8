"""Takes: capturing them, keeping them, and reviewing them."""
