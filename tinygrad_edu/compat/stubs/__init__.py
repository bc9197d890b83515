"""PyTorch's names for GPUs and tuning, as they behave on a machine that has no GPU."""
