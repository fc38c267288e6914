//! Locates Verilator, and builds, caches and loads its models.
