collect_ignore = ["scripts"]  # importing one, to look for doctests, would run it
