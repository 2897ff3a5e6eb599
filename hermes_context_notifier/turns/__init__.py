"""What is noted during a turn and stored after it, in a gateway and a terminal alike."""
