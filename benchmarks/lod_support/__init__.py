"""What the LOD benchmarks share: the peers, and a measurement that uses none of `bake`."""
