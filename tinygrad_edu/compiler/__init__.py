"""A small compiler, from one traced training step to machine code for a whole epoch.

`tracing` records the primitives that a step runs, and `lowering` writes each in the few
operations of `program`. `generalizing` joins traces of several batch sizes into one. Then come
`widening` (long sums), `simplifying`, `splitting` (a large step, between two threads), `planning`
(loops and buffers), `emitting` (Python source), and `native`, which has Numba compile that source.
A `machine` runs the result, and a `team` is one or two of those.

It knows no derivative, layer, loss or optimizer. They all reach it as primitives.
"""
