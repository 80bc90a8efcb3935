"""Helpers that the tests share: a scratch environment, and the servers and fakes that run in it."""
