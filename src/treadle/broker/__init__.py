"""The server through which one run's programs reach Treadle.

`runs/execution/broker_process.py` starts it.
"""
