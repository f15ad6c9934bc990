"""Lessons: their formats, the player, and the server's side of the editor and of handouts."""
