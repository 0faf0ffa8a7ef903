"""Speed and memory, each beside its peer. Run one with `./run bench NAME`."""
