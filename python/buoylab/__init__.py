"""A validation toolkit for real-time buoyancy."""

# Add public names to _public.py. It is imported on first use, so that the pytest plugin and
# `buoylab --help` start without NumPy.

from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.isidentifier() and (name == "__all__" or not name.startswith("__")):
            if _find_spec(f"{__name__}.{name}"):
                return _import_module(f"{__name__}.{name}")
            public = _import_module(f"{__name__}._public")
            if name == "__all__" or name in public.__all__:
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})

    del TYPE_CHECKING
