"""The pages: thin doors onto workflow/ and exports/."""
