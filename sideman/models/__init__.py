"""The trained models, each with its features, its weights and its card."""
