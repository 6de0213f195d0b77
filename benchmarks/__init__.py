"""Speed and endurance, measured beside baselines: python -m benchmarks."""
