"""For the operator: the command line, the list of conversations and the dashboard's routes."""
