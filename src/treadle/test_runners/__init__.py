"""Read which tests a command ran, from its test runners, without changing the command."""
