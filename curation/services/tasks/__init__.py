"""Job bodies: detection, ranking and quality assessment."""
