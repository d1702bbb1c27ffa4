"""Long runs: spreading batches over workers, and keeping finished work safe. Knows nothing of models."""
