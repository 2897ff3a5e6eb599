"""When to tell the user that a session is filling up, and in what words."""
