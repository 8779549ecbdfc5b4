"""Message templates of `detectors.quality`."""

from detectors.messages import Template

DEAD_LINK = Template("quality.dead_link", "The page at {url} is gone.")
