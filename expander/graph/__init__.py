"""How values reach each other: the wiring of inputs, and the graph over values."""
