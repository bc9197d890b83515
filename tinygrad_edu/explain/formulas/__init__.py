"""A formula is a small `tree`.

`parsing` makes one from the short string that a primitive declares. `binding` puts the names and
values of one node into it. `evaluation` works it out. `typesetting` adds the brackets, and then
`text`, `latex` and `mathml` each write it in their own way.
"""
