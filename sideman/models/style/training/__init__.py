"""Training the DBN-GA-HMM. It needs the `train` extra, and tagging never imports it."""
