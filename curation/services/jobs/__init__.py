"""Background jobs: their lifecycle, heartbeat and stable names."""
