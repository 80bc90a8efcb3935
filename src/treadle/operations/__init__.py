"""Treadle's operations, each declared once. The interfaces only translate to them."""
