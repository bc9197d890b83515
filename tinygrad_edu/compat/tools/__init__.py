"""The tools that courses use beside PyTorch."""
