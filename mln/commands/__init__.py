"""What the `mln` command needs beyond the Python API: its options, aliases and output formats."""
