"""Review an audit's results with a model. Whatever the model does, every result comes back."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import filterfalse

from sentry.findings import Tier
from sentry.results import WEIGHT, Report, Result, Suppression, Unreviewed, Verdict
from sentry.review.budget import Budget, ExhaustedError
from sentry.review.guidance import Skills
from sentry.review.messages import one_line
from sentry.review.model import Model
from sentry.review.outcome import PROMOTING_CONFIDENCE, Options, ReviewOutcome, Topic
from sentry.rules.skills import skill_of
from sentry.secrets.masking import Masked
from sentry.secrets.search import is_secret_rule
from sentry.support.extras import missing_extra

# A tier's half of the ranks is cut into bands: ruled out, not judged, then one for each confidence.
_BAND = 50 / 7


def review(
    report: Report, project_files: Collection[str], model: Model, options: Options, skills: Skills = skill_of
) -> ReviewOutcome:
    """`report` is screened, and still has all its leads."""
    begun = time.monotonic()
    outcome = ReviewOutcome(str(model), list(report.results))
    topics = _topics(report)
    if topics or (options.explore and report.files):
        try:
            if not (cause := _obstacle(options)):
                _consult(report, project_files, model, options, cache(skills), topics, outcome)
        except Exception as error:  # the static report is written whatever goes wrong here
            cause = one_line(model.redact(f"internal error: {error!r}"))
        if cause:
            _stopped(outcome, topics, cause)
    if outcome.verdicts:
        outcome.results, outcome.discovered = (
            in_order(_judged(result, outcome.verdict_of(result.finding), options) for result in results)
            for results in (outcome.results, outcome.discovered)
        )
    outcome.seconds = time.monotonic() - begun
    return outcome


def _obstacle(options: Options) -> str | None:
    if find_spec("dspy") is None:
        return missing_extra("a model", "model")
    try:
        Budget(options.limits, None if options.per_file else options.started).check()
    except ExhaustedError as error:
        return str(error)
    return None


def _stopped(outcome: ReviewOutcome, topics: dict[Topic, list[Result]], cause: str) -> None:
    outcome.warnings.append(f"the review stopped: {cause}")
    explained = {Topic(each.path, each.class_name) for each in outcome.unreviewed if each.candidates}
    for topic, results in topics.items():
        if topic not in explained and not any(outcome.verdict_of(result.finding) for result in results):
            outcome.unreviewed.append(Unreviewed(*topic, len(results), cause))


def _topics(report: Report) -> dict[Topic, list[Result]]:
    """The topics, and the candidates in each, with those first where a verdict matters most."""

    def importance(result: Result) -> tuple[bool, bool, bool, int]:
        finding = result.finding
        changed = result.path in report.affected
        return result.state == "new", changed, finding.tier is Tier.ALERT, WEIGHT[finding.severity]

    topics: dict[Topic, list[Result]] = defaultdict(list)
    for result in sorted(report.results, key=lambda each: (importance(each), each.finding.rank), reverse=True):
        if result.suppression is None and not is_secret_rule(result.finding.rule):
            topics[Topic(result.path, result.finding.class_name)].append(result)
    return dict(sorted(topics.items(), key=lambda item: (importance(item[1][0]), len(item[1])), reverse=True))


def _consult(
    report: Report,
    project_files: Collection[str],
    model: Model,
    options: Options,
    skills: Skills,
    topics: dict[Topic, list[Result]],
    outcome: ReviewOutcome,
) -> None:
    # Imported here because dspy takes most of a second to load.
    from sentry.program.project import Program
    from sentry.review.client import Client
    from sentry.review.excerpts import Excerpts
    from sentry.review.session import Session
    from sentry.review.triage import Triage

    session = Session(Client(model), options, outcome)
    excerpts = Excerpts(Program(Masked(report.sources, fill="0"), project_files))
    triage = Triage(session, excerpts, skills)
    jobs = [(topic, triage.job(topic, [result.finding for result in results])) for topic, results in topics.items()]
    if options.explore:
        from sentry.review.explore import Explorer

        explorer = Explorer(session, excerpts, skills, [result.finding for result in report.results])
        jobs += [(topic, explorer.job(topic, rules)) for topic, rules in _explorations(report, project_files, topics)]
    if options.per_file:
        # A file's clock starts with its first call, so its calls stay together.
        position = {path: at for at, path in enumerate(dict.fromkeys(topic.path for topic, _ in jobs))}
        jobs.sort(key=lambda job: position[job[0].path])
    try:
        session.run(job for _, job in jobs)
    finally:
        session.add_up()


def _explorations(
    report: Report, project_files: Collection[str], with_candidates: Collection[Topic]
) -> Iterator[tuple[Topic, list[str]]]:
    rules: dict[str, list[str]] = defaultdict(list)
    for rule in filterfalse(is_secret_rule, report.rules):
        rules[rule.partition("/")[0]].append(rule)
    files = [path for path in report.files if path in project_files]
    topics = dict.fromkeys((*with_candidates, *(Topic(path, name) for path in files for name in rules)))
    for topic in sorted(topics, key=lambda each: each.path not in report.affected):
        yield topic, rules[topic.class_name]


def _judged(result: Result, verdict: Verdict | None, options: Options) -> Result:
    if result.suppression:
        return result
    finding = result.finding
    if verdict and verdict.instance and verdict.confidence >= PROMOTING_CONFIDENCE and finding.tier is Tier.LEAD:
        finding = finding._replace(tier=Tier.ALERT, origin="model")
    band = 1 if verdict is None else 1 + verdict.confidence if verdict.instance else 0
    rank = 50 * (finding.tier is Tier.ALERT) + _BAND * (band + finding.rank / 101)
    result = result._replace(finding=finding._replace(rank=round(rank, 4)))
    if verdict and not verdict.instance and options.withdraw:
        return result._replace(suppression=Suppression("withdrawn", verdict.reason or "ruled out by the model"))
    return result


def in_order(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.suppression is not None, -result.finding.rank))
