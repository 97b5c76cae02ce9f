"""Selective prediction under class imbalance.

Each name is imported on first use, so `import deferlab` loads no learner and no plotting library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deferlab.classifier import SelectiveClassifier
    from deferlab.perclass.decomposition import decompose
    from deferlab.selective.comparison import compare_methods
    from deferlab.selective.curves import rejection_curves
    from deferlab.selective.rejection import defer
    from deferlab.selective.scores import entropy, h_tau

_HOMES = {
    "SelectiveClassifier": "classifier",
    "compare_methods": "selective.comparison",
    "decompose": "perclass.decomposition",
    "defer": "selective.rejection",
    "entropy": "selective.scores",
    "h_tau": "selective.scores",
    "rejection_curves": "selective.curves",
}
__all__ = [
    "SelectiveClassifier",
    "compare_methods",
    "decompose",
    "defer",
    "entropy",
    "h_tau",
    "rejection_curves",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deferlab' has no attribute {name!r}")
    return getattr(import_module(f"deferlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
