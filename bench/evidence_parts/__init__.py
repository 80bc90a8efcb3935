"""The parts of bench/evidence.py."""
