"""The `sda` command."""
