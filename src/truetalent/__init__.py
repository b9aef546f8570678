"""Baseball talent, replacement level, WAR and projections, with error bars."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truetalent.api.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Import the public names on first use, so that `import truetalent` loads no NumPy."""
    # `from truetalent import errors` asks for the attribute before it imports the submodule.
    if name.startswith("_") and name != "__all__":
        raise AttributeError(name)
    # A command's function has a module of its own, which loads faster than all of them.
    module = name if name.isidentifier() and find_spec(f"truetalent.api.{name}") else "public"
    return getattr(import_module(f"truetalent.api.{module}"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
