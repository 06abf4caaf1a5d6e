"""Each index gives what trying everything gives, on seeded functions with branches, loops and early exits."""

import random

import pytest

from sentry.flow.trace.contents import holds, loads
from sentry.flow.trace.events import Write
from sentry.flow.trace.lookup import Lookup
from sentry.flow.trace.trace import bits
from tests.engine import trace

SIMPLE = ["x += a;", "y = x * b;", "m[a] = y;", "a = m[b] - 1;", "require(x > a);", "b = a > y ? x : b;"]


def statements(pick, depth):
    made = []
    for _ in range(pick.randint(2, 5)):
        inner = [statements(pick, depth - 1) for _ in range(2)] if depth else []
        compound = [
            "if (a > x) {{ {} }}",
            "if (b > y) {{ {} }} else {{ {} }}",
            "while (a < b) {{ {} }}",
            "if (a == y) {{ {} return; }}",
            "if (b == x) {{ {} revert(); }}",
        ]
        made.append(pick.choice(compound).format(*inner) if inner and pick.random() < 0.6 else pick.choice(SIMPLE))
    return " ".join(made)


@pytest.fixture(params=range(12))
def sample(request):
    pick = random.Random(request.param)
    state = "uint x; uint y; mapping(uint => uint) m;"
    body = f"x += a; {statements(pick, 2)} y += b;"
    return trace(f"contract A {{ {state} function f(uint a, uint b) public {{ {body} }} }}", "A", "f"), pick


def can_finish_without(traced, start, avoided):
    pending = [start]
    for event in pending:
        pending += [e for e in traced.events if event in e.predecessors and not e.bit & avoided and e not in pending]
    return any(event in traced.exits for event in pending)


def test_what_always_follows(sample):
    traced, pick = sample
    live = [event for event in traced.events if event.live]
    for _ in range(60):
        event, mask = pick.choice(live), bits(pick.sample(live, pick.randint(1, 3)))
        assert traced.always_before(event, mask) == (not can_finish_without(traced, event, mask))


def test_what_is_gathered_on_the_way(sample):
    traced, pick = sample
    own = {event: pick.getrandbits(200) & pick.getrandbits(200) for event in pick.sample(traced.events, 6)}
    possibly, always = traced.gathered(own), traced.gathered(own, always=True)
    for event in traced.events:
        for found, earlier in ((possibly, event.past), (always, event.dominators)):
            expected = 0
            for other, mask in own.items():
                expected |= mask if other.bit & earlier else 0
            assert found[event.index] == expected


def test_what_a_value_contains(sample):
    traced, _ = sample
    for write in traced.writes:
        parts = list(write.value.parts(conditions=True))
        assert loads(traced)(write.value) == bits(part.event for part in parts if part.op == "load")
        inside = {part.key for part in write.value.parts()}
        for event in (*traced.inputs, *traced.reads, *traced.computations):
            assert holds(traced, write.value, event.value) == (event.value.key in inside)


def test_a_lookup_finds_every_match_in_order(sample):
    traced, pick = sample
    lookup = Lookup((write, write.deps, write.bit) for write in traced.writes)
    for source in (*traced.inputs, *traced.reads):
        start = pick.choice(traced.events)
        expected = [write for write in traced.writes if source.feeds(write) and start.precedes(write)]
        assert list(lookup.meeting(source.bit, traced.following(start))) == expected
    assert Lookup([]).first(-1) is None


def test_events_are_picked_from_a_mask_by_kind(sample):
    traced, _ = sample
    assert list(traced.among(bits(traced.events), Write)) == [e for e in traced.events if isinstance(e, Write)]
