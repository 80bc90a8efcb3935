"""Everything that can be asked of Treadle, each declared once. Doors only translate."""
