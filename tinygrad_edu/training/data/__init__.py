"""From the user's X and y to batches, in one direction.

`reading` takes the arguments apart. `deciding` tries the model and the loss on a few rows, and
gives a `schema`: the `features` of each input, and the task of each target. `split` then holds
some rows out, and `batches` serves them.
"""
