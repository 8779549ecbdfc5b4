"""A graph's content as a person who knows no RDF reads it. Nothing here touches the database."""
