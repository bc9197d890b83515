"""The primitives behind the layers and losses of `nn`."""
