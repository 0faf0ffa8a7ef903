"""meshoptimizer, the only native code that the baker calls."""
