"""Appearances and a gallery to answers: enrolling, identifying, verifying and grouping."""

import lazy_loader

# Loaded on use, so that the command line starts at once. The names are in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
