from tests.tiny_backbones import tiny

__all__ = ["tiny"]
