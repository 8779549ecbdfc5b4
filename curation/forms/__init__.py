"""Forms, and the conversion of their input."""
