"""What the benchmarks share: running cldyno, options, timing, and reporting against targets."""
