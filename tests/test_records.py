import pytest

from sentry.support.records import Record


class Span(Record):
    start: int
    end: int
    label: str = ""


def test_fields_are_given_by_position_or_by_name():
    assert Span(1, 2) == Span(1, end=2) == Span(end=2, start=1, label="")


@pytest.mark.parametrize(
    ("values", "named", "complaint"),
    [
        ((1,), {}, "needs the field 'end'"),
        ((), {"end": 2, "label": "x"}, "needs the field 'start'"),
        ((1, 2), {"width": 1}, "has no field 'width'"),
        ((1, 2, "x", 4), {}, "has only 3 fields"),
    ],
)
def test_a_missing_or_a_strange_field_is_refused(values, named, complaint):
    with pytest.raises(TypeError, match=complaint):
        Span(*values, **named)
