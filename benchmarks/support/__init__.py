"""What the benchmarks share: clocks, simulated inputs and the peers."""
