"""Speed, memory and accuracy, each beside its target and its peer: `python -m benchmarks [NAME...]`."""
