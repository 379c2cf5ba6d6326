"""All that must happen in time, as one traced function over one record."""
