"""What each mode reports for one labelled contract, and what that cost."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from sentry.evaluation.labels import Label, Sample
from sentry.evaluation.subject import Subject
from sentry.findings import REGRESSION
from sentry.proof.prover import Prover
from sentry.proof.toolchain import Toolchain
from sentry.results import Report, Result
from sentry.review.budget import Budget, ExhaustedError
from sentry.review.messages import CallError, one_line
from sentry.review.model import Model
from sentry.review.plan import limits_of
from sentry.rules.names import chosen_rules
from sentry.rules.secrets.search import is_secret_rule
from sentry.settings import Settings


@dataclass(frozen=True)
class Alarm:
    class_name: str
    functions: tuple[str, ...]  # the one that holds the fault, and the entry point
    proven: bool | None = None  # None when no proof was tried
    reasons: tuple[str, ...] = ()  # one for each report that it stands for, so that causes can be compared

    def shows(self, label: Label) -> bool:
        return self.class_name in label.classes and label.function in self.functions


@dataclass(frozen=True)
class Trial:
    sample: Sample
    alarms: list[Alarm] | None  # None when there was no answer at all
    seconds: float
    calls: int = 0
    tokens: int = 0
    estimated: bool = False
    unfinished: str = ""  # why the model did not do all that it was asked


@dataclass
class Runner:
    settings: Settings
    model: Model | None
    tools: Toolchain | None
    _proven: dict[tuple[Subject, str, str], bool] = field(default_factory=dict)  # the modes share most alerts

    def warm_up(self) -> None:
        """Load what the modes need, or the first to run would be charged for it."""
        if self.model:
            import sentry.review.client  # noqa: F401

    def run(self, mode: str, sample: Sample) -> Trial:
        if mode == "plain":
            return self._plain(sample)
        chosen: dict[str, Any] = {"mode": mode}
        started = time.monotonic()
        report = sample.subject.audit(self.settings._replace(**chosen), None if mode == "static" else self.model)
        seconds = time.monotonic() - started
        alarms: dict[tuple[str, str], Alarm] = {}
        for result in report.alerts:
            finding = result.finding
            functions = tuple(dict.fromkeys(each.function for each in (finding.subject, finding.entry) if each))
            key = finding.class_name, finding.subject.function
            reasons = alarms[key].reasons if key in alarms else ()
            if key not in alarms or not alarms[key].proven:
                alarms[key] = Alarm(finding.class_name, functions, self._prove(sample.subject, report, result))
            alarms[key] = replace(alarms[key], reasons=(*reasons, finding.message))
        trial = Trial(sample, list(alarms.values()), seconds)
        if not (review := report.review):
            return trial
        cause = next((each.cause for each in review.unreviewed), "")
        return replace(
            trial, calls=review.calls, tokens=review.tokens, estimated=review.tokens_estimated, unfinished=cause
        )

    def _prove(self, subject: Subject, report: Report, result: Result) -> bool | None:
        if self.tools is None:
            return None
        if (key := (subject, result.finding.rule, result.finding.fingerprint)) not in self._proven:
            with Prover(self.tools, report.sources, report.project) as prover:
                self._proven[key] = prover.prove(result.finding).proven
        return self._proven[key]

    def _plain(self, sample: Sample) -> Trial:
        from sentry.evaluation.plain import ask_plainly
        from sentry.review.client import Client

        assert self.model
        rules = chosen_rules(self.settings.classes, self.settings.ignore)
        classes = dict.fromkeys(rule.partition("/")[0] for rule in rules if not is_secret_rule(rule))
        classes.pop(REGRESSION, None)  # there is no base
        started, budget = time.monotonic(), Budget(limits_of(self.settings))
        alarms, cause = None, ""
        try:
            answers = ask_plainly(Client(self.model), budget, sample.subject, classes, self.settings.cache)
            said: dict[tuple[str, str], list[str]] = {}
            for each in answers:
                said.setdefault((each.category.strip().lower(), _bare(each.function)), []).append(one_line(each.why))
            alarms = [Alarm(name, (function,), None, tuple(why)) for (name, function), why in said.items()]
        except (ExhaustedError, CallError) as error:
            cause = str(error)
        return Trial(sample, alarms, time.monotonic() - started, budget.calls, budget.tokens, budget.estimated, cause)


def _bare(function: str) -> str:
    """`Vault.withdraw(uint256)` is `withdraw`."""
    return function.partition("(")[0].strip().rpartition(".")[2].removeprefix("function ")
