"""The numbers in a tensor: their dtypes and shapes, and where random ones come from."""
