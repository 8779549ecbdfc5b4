"""The resource view: a snapshot with the values of dependent nodes moved up to their owners."""
