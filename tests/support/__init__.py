"""What the tests share: a scratch world, and the servers and stand-ins that live in it."""
