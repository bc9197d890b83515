"""Each pass rewrites a program, or plans how it will run."""
