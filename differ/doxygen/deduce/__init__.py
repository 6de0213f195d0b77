"""Works out which edges a set of drawings proves, even where they state none."""
