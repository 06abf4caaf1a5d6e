"""One review's calls: whose budget pays, when to try again, when to give up, and how many run at once."""

import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from sentry.review.budget import Budget, ExhaustedError, NoRoomError
from sentry.review.client import Call, Client
from sentry.review.forms import Form
from sentry.review.messages import CallError, Prompt, Reply, Sampling
from sentry.review.outcome import Options, ReviewOutcome, Topic
from sentry.review.store import Store

T = TypeVar("T")
# A job yields while its request is in flight. So several can wait side by side with all our own work in one thread,
# and the budget goes to them in order.
Job = Iterator[None]

_RETRIES = 3
_FAILURES_IN_A_ROW = 3
_PARALLEL_CALLS = 4
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0


class UnansweredError(Exception):
    """The message says why."""

    size: int | None = None  # of the prompt that failed, if one was sent


class Session:
    def __init__(self, client: Client, options: Options, outcome: ReviewOutcome) -> None:
        self.client, self.options, self.outcome = client, options, outcome
        self.store = Store(options.cache_dir, client.model, outcome.warnings, options.carried)
        self._cut_off: dict[Topic, bool] = {}
        self._budgets: dict[str, Budget] = {}
        self._requests: Counter[Topic] = Counter()
        self._failures = 0

    def run(self, jobs: Iterable[Job]) -> None:
        waiting: deque[Job] = deque()

        def advance(job: Job) -> None:
            with suppress(StopIteration):
                next(job)
                waiting.append(job)

        for job in jobs:
            advance(job)
            while len(waiting) >= (_PARALLEL_CALLS if self.options.parallel else 1):
                advance(waiting.popleft())
        while waiting:
            advance(waiting.popleft())

    def add_up(self) -> None:
        budgets = self._budgets.values()
        self.outcome.calls = sum(budget.calls for budget in budgets)
        self.outcome.tokens = sum(budget.tokens for budget in budgets)
        self.outcome.tokens_estimated = any(budget.estimated for budget in budgets)

    def requests_left(self, topic: Topic) -> int:
        return self.options.max_calls - self._requests[topic]

    def was_cut_off(self, topic: Topic) -> bool:
        """Whether the latest answer was, so that only its first items came."""
        return self._cut_off[topic]

    def check(self, topic: Topic) -> None:
        """Raises `UnansweredError` when nothing more can be asked, before any work goes into a prompt."""
        if self._failures >= _FAILURES_IN_A_ROW:
            raise UnansweredError("earlier calls failed")
        if self.requests_left(topic) <= 0:
            raise UnansweredError("--max-calls was reached")
        try:
            self._budget(topic).check()
        except ExhaustedError as error:
            raise UnansweredError(str(error)) from None

    def ask(
        self, topic: Topic, form: Form[T], prompt: Callable[[int], Prompt], size: int, sub_model: bool = False
    ) -> Generator[None, None, tuple[list[T], int]]:
        """The answer, and the largest size up to `size` whose prompt fitted. Raises `UnansweredError`."""
        options, attempt = self.options, 0
        while True:
            self.check(topic)
            sampling = Sampling(options.max_tokens, sub_model=sub_model, cache=options.cache and not attempt)
            call, size = self._start(topic, prompt, size, sampling)
            yield
            reply = None
            try:
                reply = call.reply()
                self._failures, self._cut_off[topic] = 0, reply.truncated
                if (items := form.read(reply)) is not None:
                    return items, size
                failure = _unreadable(reply)
            except CallError as error:
                failure = error
            pause = min(_FIRST_PAUSE * 2**attempt if failure.wait is None else failure.wait, _LONGEST_PAUSE)
            if attempt >= _RETRIES or not self._may_retry(topic, failure, size, pause):
                raise self._give_up(failure, size, answered=reply is not None)
            if failure.kind == "too long":
                size //= 2
            else:
                time.sleep(pause)
            attempt += 1

    def _may_retry(self, topic: Topic, failure: CallError, size: int, pause: float) -> bool:
        """Under a budget, only what the provider turned away, or what a shorter prompt will mend."""
        try:
            self._budget(topic).check(pause)
        except ExhaustedError:
            return False
        if self.requests_left(topic) <= 0:
            return False
        if failure.kind == "too long":
            return size > 1
        is_soon = failure.is_busy and (failure.wait or 0) <= _LONGEST_PAUSE
        return failure.kind == "passing" and (is_soon or not self.options.limits.any)

    def _start(self, topic: Topic, prompt: Callable[[int], Prompt], size: int, sampling: Sampling) -> tuple[Call, int]:
        while True:
            try:
                call = self.client.start(prompt(size), self._budget(topic), sampling)
            except ExhaustedError as error:
                if size == 1 or not isinstance(error, NoRoomError):
                    raise UnansweredError(str(error)) from None
                size -= max(1, size // 8)
            else:
                self._requests[topic] += 1
                return call, size

    def _give_up(self, failure: CallError, size: int, answered: bool) -> UnansweredError:
        if not answered and failure.kind not in ("too long", "declined"):
            self._failures += _FAILURES_IN_A_ROW if failure.kind == "final" else 1
        if (warning := f"{self.client.model}: {failure}") not in self.outcome.warnings:
            self.outcome.warnings.append(warning)
        error = UnansweredError(str(failure))
        error.size = size
        return error

    def _budget(self, topic: Topic) -> Budget:
        per_file = self.options.per_file
        if (key := topic.path if per_file else "") not in self._budgets:
            self._budgets[key] = Budget(self.options.limits, None if per_file else self.options.started)
        return self._budgets[key]


def _unreadable(reply: Reply) -> CallError:
    if reply.fills_context:
        return CallError("the answer was cut off, because the model's context window is full", "too long")
    cause = "was cut off; raise --max-tokens" if reply.truncated else "was not in the form asked for"
    return CallError(f"the answer {cause}", "passing", wait=0)
