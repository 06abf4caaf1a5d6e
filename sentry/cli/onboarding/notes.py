"""A first draft of the team's notes for the model, from the roles that the code has."""

from collections.abc import Iterable

from sentry.changes.outlines import Outline
from sentry.changes.outlining import ANYONE

_MOST_ROLES, _MOST_POWERS = 12, 6  # the notes go with every call


def draft(outlines: Iterable[Outline]) -> str:
    roles: dict[str, dict[str, None]] = {}
    for each in outlines:
        if not each.who.startswith((ANYONE, "nobody", "a signer")) and "[" not in each.who and each.who != "this":
            roles.setdefault(each.who, {})[f"{each.contract}.{each.signature.partition('(')[0]}"] = None
    rows = []
    for role, powers in sorted(roles.items(), key=lambda item: -len(item[1]))[:_MOST_ROLES]:
        more = f" and {len(powers) - _MOST_POWERS} more" if len(powers) > _MOST_POWERS else ""
        rows.append(f"- `{role}` is trusted. It may call {', '.join([*powers][:_MOST_POWERS])}{more}.\n")
    return f"""\
<!-- The reviewing model reads all of this but the comments. Correct it, and keep it short. -->

## Roles

{"".join(rows) or "<!-- None was found. -->"}
<!-- Add what the code cannot say: which tokens are supported, what must always hold, and which risks you accept. -->
"""
