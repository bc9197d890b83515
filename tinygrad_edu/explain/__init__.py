"""Pictures of a graph, and a backward pass that can be stepped through.

`graph` takes a snapshot of the engine's nodes and names its values, and everything else works from
that. `formulas` turns what each primitive declares into trees. `draw` sorts the graph into boxes
and lays them out. `step` records a backward pass and works each step through, for a console, a
handout or the `page`. None of them knows a primitive by its name.
"""
