"""The pure arithmetic from mentions to bucket sums and z, which the store calls."""
