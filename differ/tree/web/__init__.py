"""Files at an address. Only these modules import the HTTP library."""
