"""Selective prediction under class imbalance.

Each name is imported on first use, so `import deferlab` loads no learner and no
plotting library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deferlab.classifier import SelectiveClassifier as SelectiveClassifier
    from deferlab.decomposition import decompose as decompose
    from deferlab.errors import InputError as InputError
    from deferlab.follow_up.sample import at_horizon as at_horizon
    from deferlab.model.model_file import load_cutoffs as load_cutoffs
    from deferlab.model.model_file import load_model as load_model
    from deferlab.predictions import Predictions as Predictions
    from deferlab.report.figures.curves import plot_curves as plot_curves
    from deferlab.rule_from_cohort import fit as fit
    from deferlab.selective.comparison import compare_methods as compare_methods
    from deferlab.selective.curves import rejection_curves as rejection_curves
    from deferlab.selective.methods import Method as Method
    from deferlab.selective.rejection import defer as defer
    from deferlab.selective.scores import entropy as entropy
    from deferlab.selective.scores import h_tau as h_tau
    from deferlab.selective.umbrella import find_cutoffs as find_cutoffs
    from deferlab.triage.monitoring import monitor as monitor
    from deferlab.triage.planning import plan as plan

__version__ = "0.3.0"

_HOMES = {
    "InputError": "errors",
    "Method": "selective.methods",
    "Predictions": "predictions",
    "SelectiveClassifier": "classifier",
    "at_horizon": "follow_up.sample",
    "compare_methods": "selective.comparison",
    "decompose": "decomposition",
    "defer": "selective.rejection",
    "entropy": "selective.scores",
    "fit": "rule_from_cohort",
    "find_cutoffs": "selective.umbrella",
    "h_tau": "selective.scores",
    "load_cutoffs": "model.model_file",
    "load_model": "model.model_file",
    "monitor": "triage.monitoring",
    "plan": "triage.planning",
    "plot_curves": "report.figures.curves",
    "rejection_curves": "selective.curves",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deferlab' has no attribute {name!r}")
    return getattr(import_module(f"deferlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
