"""What outside programs see: wire types, snapshots and updates."""
