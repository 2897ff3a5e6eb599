"""What is added to a turn before the model sees it."""
