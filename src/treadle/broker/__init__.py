"""The server through which one run's programs reach Treadle. `runs/broker.py` starts it."""
