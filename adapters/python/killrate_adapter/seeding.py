"""Makes Hypothesis give the same examples each time, and judge nothing by the clock."""

from __future__ import annotations

import sys
from typing import Any


def _steady(hypothesis: Any, parent: Any) -> Any:
    phase, check = hypothesis.Phase, hypothesis.HealthCheck
    return hypothesis.settings(
        parent,
        deadline=None,
        database=None,
        # Shrinking only makes a failure easier to read.
        phases=[
            step for step in parent.phases if step in (phase.explicit, phase.generate, phase.target)
        ],
        suppress_health_check=[*parent.suppress_health_check, check.too_slow],
    )


def steady_hypothesis(seed: int, tests: list[Any]) -> None:
    """`tests` are functions and classes, whose settings were bound as they were defined."""
    hypothesis: Any = sys.modules.get("hypothesis")
    if not hasattr(hypothesis, "settings"):
        return
    hypothesis.core.global_force_seed = seed
    hypothesis.settings.register_profile(
        "killrate", _steady(hypothesis, hypothesis.settings.default)
    )
    hypothesis.settings.load_profile("killrate")
    # It draws constants from whichever project files happen to be loaded, mutant and all.
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if hasattr(providers, "_get_local_constants"):
        providers._get_local_constants = lambda: providers._local_constants
    for test in tests:
        test = getattr(test, "__func__", test)
        for name in ("_hypothesis_internal_use_settings", "settings"):
            own = getattr(test, name, None)
            if isinstance(own, hypothesis.settings):
                setattr(test, name, _steady(hypothesis, own))
