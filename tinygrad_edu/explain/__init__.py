"""Pictures of a graph, and a backward pass that can be stepped through.

`graph` takes a snapshot of the engine's nodes, and everything else works from that. A drawing goes
`boxes` → `folding` → `diagram` → `dot` → `layout`. A walk goes `stepper` → `steps` → `whiteboard`
or `page`.
"""
