"""Review an audit's results with a model. Whatever the model does, every result comes back."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import filterfalse

from sentry.findings import Tier
from sentry.results import WEIGHT, Report, Result, Suppression, Unreviewed
from sentry.review.budget import Budget, ExhaustedError
from sentry.review.guidance import Skills
from sentry.review.messages import one_line
from sentry.review.model import Model
from sentry.review.outcome import PROMOTING_CONFIDENCE, Options, ReviewOutcome, Topic, key_of
from sentry.rules.logic import CLASS as LOGIC
from sentry.rules.secrets.masking import Masked
from sentry.rules.secrets.search import is_secret_rule
from sentry.rules.skills import skill_of
from sentry.support.extras import missing_extra
from sentry.workspace.base import Base

# A tier's half of the ranks is cut into bands: ruled out, not judged, then one for each confidence.
_BAND = 50 / 7


def review(
    report: Report,
    project_files: Collection[str],
    model: Model,
    options: Options,
    skills: Skills = skill_of,
    base: Base | None = None,
) -> ReviewOutcome:
    """`report` has its suppressions, and still has all its leads."""
    begun = time.monotonic()
    outcome = ReviewOutcome(str(model), list(report.results))
    topics = _topics(report, base, options)
    if topics or ((options.explore or options.read) and report.files):
        try:
            if not (cause := _obstacle(options)):
                _consult(report, project_files, model, options, cache(skills), topics, outcome, base)
        except Exception as error:  # the static report is written whatever goes wrong here
            cause = one_line(model.redact(f"internal error: {error!r}"))
        if cause:
            unread = _to_read(report, project_files) if options.read else []
            _stopped(outcome, topics, cause)
            outcome.unreviewed += (Unreviewed(path, LOGIC, 0, cause) for path in unread)
    if outcome.verdicts:
        outcome.results, outcome.discovered = (
            in_order(_judged(result, outcome, options) for result in results)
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


def _topics(report: Report, base: Base | None, options: Options) -> dict[Topic, list[Result]]:
    """The topics, and the candidates in each, with those first where a verdict matters most."""
    is_refactor = bool(report.verdicts) and report.behaviour == "same"

    def importance(result: Result) -> tuple[bool, bool, bool, int]:
        finding = result.finding
        changed = result.path in report.affected
        return result.state == "new", changed, finding.tier is Tier.ALERT, WEIGHT[finding.severity]

    def is_beside_the_change(result: Result) -> bool:
        """A small edit to a base contract affects hundreds of old leads. In review, the reading covers the leads."""
        if options.read and (result.is_lead or not options.withdraw):
            return True
        if base is None or result.state != "existing":
            return False
        return is_refactor or (result.is_lead and result.path not in base.changed)

    topics: dict[Topic, list[Result]] = defaultdict(list)
    for result in sorted(report.results, key=lambda each: (importance(each), each.finding.rank), reverse=True):
        if not (result.suppression or is_secret_rule(result.finding.rule) or is_beside_the_change(result)):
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
    base: Base | None,
) -> None:
    # Imported here because dspy takes most of a second to load.
    from sentry.flow.trace.deployment import Flow
    from sentry.review.client import Client
    from sentry.review.context.facts import Facts
    from sentry.review.context.graph import Graph
    from sentry.review.excerpts import Excerpts
    from sentry.review.session import Job, Session
    from sentry.review.triage import Triage
    from sentry.solidity.program.project import Program

    session = Session(Client(model), options, outcome)
    excerpts = Excerpts(Program(Masked(report.sources, fill="0", known=report.secrets), project_files))
    facts = Facts(Graph(Flow(excerpts.program)))
    candidates = {topic: [result.finding for result in results] for topic, results in topics.items()}
    jobs: list[tuple[str, Job]] = []
    if options.read:
        from sentry.review.reading.reader import Reader
        from sentry.review.reading.targets import diff_with, targets_in

        diff = diff_with(base, excerpts.program, report.secrets)
        targets = targets_in(_to_read(report, project_files), facts.graph, diff, report.verdicts)
        jobs += Reader(session, facts, report, diff).jobs(targets)
    jobs += Triage(session, excerpts, facts, skills).jobs(candidates)
    if options.explore:
        from sentry.review.explore import Explorer

        explorer = Explorer(session, excerpts, skills, [result.finding for result in report.results])
        jobs += [(t.path, explorer.job(t, rules)) for t, rules in _explorations(report, project_files, topics)]
    if options.per_file:
        # A file's clock starts with its first call, so its calls stay together.
        position = {path: at for at, path in enumerate(dict.fromkeys(path for path, _ in jobs))}
        jobs.sort(key=lambda job: position[job[0]])
    try:
        session.run(job for _, job in jobs)
    finally:
        session.add_up()


def _to_read(report: Report, project_files: Collection[str]) -> list[str]:
    return [path for path in report.files if path in project_files and (not report.base or path in report.affected)]


def _explorations(
    report: Report, project_files: Collection[str], with_candidates: Collection[Topic]
) -> Iterator[tuple[Topic, list[str]]]:
    rules: dict[str, list[str]] = defaultdict(list)
    for rule in filterfalse(is_secret_rule, report.rules):
        rules[rule.partition("/")[0]].append(rule)
    rules.pop(LOGIC, None)
    files = [path for path in report.files if path in project_files]
    topics = dict.fromkeys((*with_candidates, *(Topic(path, name) for path in files for name in rules)))
    for topic in sorted(topics, key=lambda each: each.path not in report.affected):
        yield topic, rules[topic.class_name]


def _judged(result: Result, outcome: ReviewOutcome, options: Options) -> Result:
    if result.suppression:
        return result
    finding, verdict = result.finding, outcome.verdict_of(result.finding)
    is_sure = verdict and verdict.instance and verdict.confidence >= PROMOTING_CONFIDENCE
    claimed = outcome.confirmed.get(key_of(finding))
    if claimed and finding.tier is Tier.LEAD:
        # The claim names the cause. The lead's rule and fingerprint stay, since a team may have stored them.
        sites = (claimed.sites[0]._replace(fingerprint=finding.fingerprint),)
        finding = claimed._replace(rule=finding.rule, sites=sites, tier=Tier.ALERT, rank=finding.rank)
        outcome.verdicts[key_of(finding)] = outcome.verdicts[key_of(result.finding)]
        result = result._replace(new_sites=sites if result.new_sites else ())
    elif is_sure and finding.tier is Tier.LEAD:
        finding = finding._replace(tier=Tier.ALERT, origin="model")
    band = 1 if verdict is None else 1 + verdict.confidence if verdict.instance else 0
    rank = 50 * (finding.tier is Tier.ALERT) + _BAND * (band + finding.rank / 101)
    result = result._replace(finding=finding._replace(rank=round(rank, 4)))
    if verdict and not verdict.instance and options.withdraw:
        return result._replace(suppression=Suppression("withdrawn", verdict.reason or "ruled out by the model"))
    return result


def in_order(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.suppression is not None, -result.finding.rank))
