"""Pictures of a graph, and a backward pass that can be stepped through.

`graph` takes a snapshot of the engine's nodes, `naming` names its values after the user's
`variables`, and everything else works from that. A drawing goes `boxes` → `folding` → `diagram` →
`dot` → `layout`, as often as `fitting` needs to fit a slide. A walk goes `stepper` → `steps` →
`working` → `whiteboard` or `page`.
"""
