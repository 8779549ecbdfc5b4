"""One reader for each family of RDF formats.

The parser cannot resume reliably after an error: one stray quote swaps strings and syntax in the
rest of a file, and malformed RDF/XML yields spurious triples. So each reader splits its input into
independent fragments, and loads each fragment completely or not at all.
"""
