"""Notifications: the command or webhook that is called when something waits for the operator."""
