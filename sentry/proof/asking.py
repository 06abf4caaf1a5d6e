"""A model as the prover's helper, within what a run has left of its budgets."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sentry.results import Report
from sentry.review.budget import Budget
from sentry.review.model import Model
from sentry.review.plan import limits_of
from sentry.settings import Settings
from sentry.support.extras import missing_extra
from sentry.support.terminal import Warn, plural

if TYPE_CHECKING:
    from sentry.proof.model_loop import ModelHelper


class Asking:
    def __init__(self, report: Report, settings: Settings, started: float) -> None:
        self._report, self._settings = report, settings
        self._budget = Budget(limits_of(settings), started)
        if report.review and not settings.budget_per_file:
            self._budget.calls, self._budget.tokens = report.review.calls, report.review.tokens
        self._before = self._budget.calls, self._budget.tokens

    def helper(
        self, model: Model | None, warn: Warn, max_tokens: int | None = None, limits: tuple[int, ...] = ()
    ) -> "ModelHelper | None":
        """After a review, it takes only the model's own alerts."""
        if model is None:
            return None
        if find_spec("dspy") is None:
            warn(f"the model is not asked: {missing_extra('a model', 'model')}")
            return None
        from sentry.proof.model_loop import LoopLimits, ModelHelper, ModelLoop
        from sentry.review.client import Client
        from sentry.review.messages import Sampling

        sampling = Sampling(max_tokens, cache=self._settings.cache)
        loop = ModelLoop(Client(model), self._budget, LoopLimits(*limits), sampling)
        takes_static = self._report.review is None or self._report.fail_on == "proven"
        return ModelHelper(loop, self._report.project, takes_static)

    def charged(self, report: Report) -> Report:
        if not (calls := self._budget.calls - self._before[0]):
            return report
        spent = f"{plural(calls, 'model call')}, {plural(self._budget.tokens - self._before[1], 'token')}"
        return report._replace(spent=f"{report.spent}; for proofs, {spent}" if report.review else spent)
