"""Read files that a strict parser accepts unchanged, which saves building a snapshot."""

import gzip
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

# Larger files go through the importer, which states its limits.
MAX_BYTES = 1 << 30
# These need a substitute, which requires a snapshot. In Turtle a decimal may lack its datatype.
_LONG_DECIMALS = {".nt": re.compile(rb'\.[0-9]{19,}"\^\^'), ".ttl": re.compile(rb"\.[0-9]{19}")}
# These can nest deeply enough to overflow a parser's stack. `in` is slower among so many "<".
_TRIPLE_TERM = re.compile(b"<<")


@dataclass(frozen=True)
class RdfText:
    content: str
    format: str = "ntriples"
    base: str = "urn:none"


def read_rdf_text(path: Path) -> RdfText | None:
    """Return the text of `path`, or None if the importer has to read it or explain an error."""
    extension = Path(path.name.removesuffix(".gz")).suffix
    if extension not in _LONG_DECIMALS or not path.is_file():
        return None
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            raw = stream.read(MAX_BYTES)
            if stream.read(1) or _TRIPLE_TERM.search(raw) or _LONG_DECIMALS[extension].search(raw):
                return None
        content = raw.decode("utf-8-sig")
    except OSError, EOFError, zlib.error, UnicodeDecodeError:
        return None
    return RdfText(
        content, "ntriples" if extension == ".nt" else "turtle", path.absolute().as_uri()
    )
