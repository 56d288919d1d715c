"""The benchmarks behind tools/benchmark. `cli` lists them, and `common` has what they share."""
