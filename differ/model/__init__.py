"""Files, their includes and where those came from; what a side has, lacks or leaves open."""
