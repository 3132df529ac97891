"""Data to bundles: data sets, networks, training, evaluation and export."""
