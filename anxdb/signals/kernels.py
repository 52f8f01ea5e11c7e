"""How the numerical loops are compiled.

numba's cache notices a change to a kernel's own file only, so no kernel calls one from another file.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, with strict floating point. Dividing by zero gives inf or NaN, as in NumPy."""
    return _compile(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them run several terms at a time."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    # Without the GIL, threads share the work, and no signal is copied to another process.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(cache=True, fastmath=fastmath, **options)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(Function, njit(fastmath=fastmath, **options)(function))


class _CompileNotice(event.Listener):
    """Explains the wait, the first time that one of our kernels is not in the cache."""

    given = False

    def on_start(self, event: Any) -> None:
        if not self.given and event.data["dispatcher"].py_func.__module__.startswith("anxdb."):
            self.given = True
            print("Compiling the signal code, once. This can take half a minute.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        """Nothing more needs saying."""


event.register("numba:compile", _CompileNotice())
