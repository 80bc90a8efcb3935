"""The parts of `simulation.py`."""
