"""A small boat and a sea to try things on."""

from ._boat import boat, scene, sea

__all__ = ["boat", "scene", "sea"]
