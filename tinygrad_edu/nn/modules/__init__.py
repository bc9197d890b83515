"""The layers, one family to a file. Users find them all in `nn`."""
