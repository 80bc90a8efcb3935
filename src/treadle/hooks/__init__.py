"""Hook handlers: what each event of a host means, and what Treadle replies."""
