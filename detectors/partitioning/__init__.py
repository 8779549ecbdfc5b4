"""Division of a large graph into partitions that fit in memory."""
