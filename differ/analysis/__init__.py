"""What follows from a graph or a comparison: reach, losses, costs, cycles and the interface."""
