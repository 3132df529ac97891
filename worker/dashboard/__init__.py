"""A web page over the output topic."""
