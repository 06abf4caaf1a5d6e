"""A changed value is no fault in itself. These are the changes that the project speaks against."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from sentry.changes.behaviour.edits import Hunk
from sentry.changes.behaviour.executor.outcome import Event, Message, Outcome, Site, Write
from sentry.changes.behaviour.observations import clipped
from sentry.changes.behaviour.terms.alignment import partings
from sentry.changes.behaviour.terms.sample import Sample
from sentry.changes.behaviour.terms.term import Op, Term, subterms
from sentry.changes.regressions.losses import Loss, main_effect
from sentry.changes.regressions.runs import Runs, deed_of, is_argument, told, with_example
from sentry.flow.trace.lookup import grouped
from sentry.solidity.storage.code import without_comments
from sentry.solidity.syntax.code import tokens, tokens_of

_SCALES = (10**27, 10**18, 10**9, 10**30, 10**21, 10**4, 10**24, 10**12)
_FEWEST_QUOTIENTS = 3
_MOST_PARTINGS = 12
_FEWEST_WORDS = 5  # a shorter line recurs by chance


class _Part(NamedTuple):
    """Of a call or a write."""

    step: str
    name: str


def value_losses(runs: Runs) -> Iterator[Loss]:
    yield from _rounding(runs)
    for shown in runs.pair.shown:
        for hunk in shown.hunks[:2] if shown.observations[0].kind != "refuses" else ():
            site = next((each for each in runs.visits(runs.old, hunk) if each.function), None)
            if (
                site
                and hunk.edit.now
                and (
                    says := _ignored(runs, hunk)
                    or _disagrees(runs)
                    or _repeats_itself(runs)
                    or _unlike_the_rest(runs, hunk)
                )
            ):
                yield Loss("wrong_value", with_example(says, shown), runs.site_of(site), main_effect(runs.change.after))
                break


def _ignored(runs: Runs, hunk: Hunk) -> str | None:
    """A parameter, or a member of one, that is still taken and no longer has any say."""
    before, after = (
        [
            (f, tokens_of(f.file.text, f.node))
            for f in dict.fromkeys(each.function for each in runs.visits(o, hunk))
            if f
        ]
        for o in (runs.old, runs.new)
    )
    used = {p.name for function, words in before for p in function.node.parameters if words.count(p.name) > 1}
    for function, words in after:
        if name := next(
            (p.name for p in function.node.parameters if p.name in used and words.count(p.name) == 1), None
        ):
            return f"used `{name}`, and now {function.name}() ignores it"
    dropped = set(tokens(hunk.edit.was)) - set(tokens(hunk.edit.now))
    was, now = (_say(runs, outcome) for outcome in (runs.old, runs.new))
    for name, word in runs.new.parameters:
        own = runs.subjects(word.term)
        if own and own <= was - now and all(map(is_argument, own)) and name.rpartition(".")[2] in dropped:
            return f"used `{name}`, and now ignores it"
    return None


def _say(runs: Runs, outcome: Outcome) -> frozenset[str]:
    """What its steps, its checks and its result rest on."""
    steps = [each for each in outcome.effects if not isinstance(each, Event)]
    tests = (term for each in (*outcome.checks, *steps) for term in each.guard)
    return runs.subjects(outcome.result, *tests, *(each.condition for each in outcome.checks if not each.cause)).union(
        *map(runs.about, steps)
    )


def _reported(outcome: Outcome) -> dict[str, Term]:
    """By names that both versions give them."""
    results = {
        f"the result{name.removeprefix('the result') and ' ' + name}": word.term for name, word in outcome.results
    }
    events = (each for each in outcome.effects if isinstance(each, Event))
    return results | {f"{name} in {event.name}": word.term for event in events for name, word in event.arguments}


def _done(outcome: Outcome) -> Iterator[tuple[_Part, Term]]:
    for effect in outcome.effects:
        if isinstance(effect, Message):
            yield from ((_Part(told(effect), name), word.term) for name, word in effect.arguments)
            yield from [(_Part(told(effect), "payment"), effect.paid)] if effect.paid else ()
        elif isinstance(effect, Write):
            moved = [arg for arg in effect.value.args if arg is not effect.replaced]
            is_step = effect.value.op in (Op.ADD, Op.SUB) and len(moved) == 1
            yield _Part(told(effect), deed_of(effect)), moved[0] if is_step else effect.value


def _disagrees(runs: Runs) -> str | None:
    """An event or a result gave an amount of a call or a write, and now gives none."""
    reported, now_reported = _reported(runs.old), _reported(runs.new)
    done, now_done = grouped((term, part) for part, term in _done(runs.old)), grouped(_done(runs.new))
    for name, term in reported.items():
        now, parts = now_reported.get(name), done.get(term, [])
        if term.op is Op.NUMBER or now is None or not parts or not all(part in now_done for part in parts):
            continue
        amounts = [amount for part in parts for amount in now_done[part]]
        # One that reported the same, or nothing that was done, may now speak for it.
        spare = (now_reported.get(other) for other, was in reported.items() if was is term or was not in done)
        if any(each in amounts for each in spare) or any(now in each for each in now_done.values()):
            continue
        samples = (shown.observer.sample for shown in runs.pair.shown)
        if any(all(sample.value(now) != sample.value(each) for each in amounts) for sample in samples):
            return f"gave {name} what it gave {parts[0].step}, and now the two disagree"
    return None


def _repeats_itself(runs: Runs) -> str | None:
    """An event gave the value that a write replaces, and now gives another of its values twice."""
    replaced = {each.replaced: told(each) for each in runs.steps[0] if isinstance(each, Write)}
    reported, now = _reported(runs.old), _reported(runs.new)
    for name, term in reported.items():
        if term in replaced and name in now and now[name] not in replaced and [*now.values()].count(now[name]) > 1:
            return f"gave {name} what {replaced[term]} held before, and no longer does"
    return None


def _unlike_the_rest(runs: Runs, hunk: Hunk) -> str | None:
    """The file still has the old line elsewhere, leading to the same next line, and has the new one only here."""
    spelled, edit = runs.change.versions.spelled, hunk.edit
    if hunk.new is None or sum(each[-1].isalnum() for each in tokens(edit.was)) < _FEWEST_WORDS:
        return None
    text = without_comments(hunk.new.text)
    code, following = spelled(text), text[hunk.after.stop :].lstrip().partition("\n")[0]
    was, now = (spelled(f"{each} {following}") for each in (edit.was, edit.now))
    others = code.count(was.rstrip() + " ") - now.count(was)
    if others > 0 and code.count(spelled(edit.now).rstrip() + " ") == 1:
        places = "another place" if others == 1 else f"{others} other places"
        return f"no longer has `{clipped(edit.was.rstrip(';'))}`, which the file keeps in {places}"
    return None


def _rounding(runs: Runs) -> Iterator[Loss]:
    """Where the two versions part, a quotient is one more or one less on nearly every input."""
    for visit in (each for each in runs.old.visits if each.site.function):
        if twins := [
            each for each in runs.new.visits if set(runs.pair.hunks_at(each.site)) & set(runs.pair.hunks_at(visit.site))
        ]:
            pairs = [(old, new) for old in visit.terms[:3] for twin in twins[:3] for new in twin.terms[:3]]
            if loss := _turned(runs, pairs, visit.site):
                yield loss
                return
    site = next((each.site for each in runs.old.visits if each.site.function or each.site.caller), None)
    ends = [
        (old.terms[0], old.terms[1])
        for shown in runs.pair.shown
        for old in shown.observations
        if old.kind in ("write", "call", "result") and len(old.terms) > 1
    ]
    if site and (loss := _turned(runs, [(a, b) for a, b in ends if a.is_text == b.is_text], site)):
        yield loss


def _turned(runs: Runs, pairs: list[tuple[Term, Term]], site: Site) -> Loss | None:
    candidates = list(dict.fromkeys(pair for way in partings(pairs) for pair in way))[:_MOST_PARTINGS]
    for old, new in candidates:
        is_quotient = all(any(each.op is Op.DIV for each in subterms([term])) for term in (old, new))
        if (
            old.is_text
            or new.is_text
            or old.free
            or new.free
            or not is_quotient
            or runs.subjects(old) != runs.subjects(new)
        ):
            continue
        if gap := _gap(old, new):
            says = "rounded down, and now rounds up" if gap > 0 else "rounded up, and now rounds down"
            shown = next(filter(None, map(runs.shown_for, runs.pair.hunks_at(site))), None)
            return Loss(
                "rounding_reversed", with_example(says, shown), runs.site_of(site), main_effect(runs.change.after)
            )
    return None


def _gap(old: Term, new: Term) -> int:
    """1 or -1 if the two differ by that on most inputs, and never by anything else."""
    gaps: dict[int, int] = {}
    for seed, scale in enumerate(_SCALES * 2):
        sample, random = Sample(), Random(seed)
        for each in sorted(
            (t for t in subterms([old, new]) if t.op is Op.SYMBOL and not t.free), key=lambda t: t.order
        ):
            if not each.is_text and each.high > 2**32 and each.label and each.label.kind in ("uint", "int"):
                top = min(each.high, scale if seed % 2 else random.choice(_SCALES))
                sample.suggested[each] = random.randrange(top // 3, top)
        values = sample.number(old), sample.number(new)
        if min(values) > 1:
            gaps[values[0]] = values[1] - values[0]
    turned = [gap for gap in gaps.values() if gap] if len(gaps) >= _FEWEST_QUOTIENTS else []
    return turned[0] if len(set(turned)) == 1 and abs(turned[0]) == 1 and 4 * len(turned) > 3 * len(gaps) else 0
