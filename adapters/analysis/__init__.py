"""What analyzers run on: worker processes, a parser, a browser and a cache."""
