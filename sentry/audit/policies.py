"""The stage that checks what the team's rules name, and follows a change's renames."""

from collections.abc import Iterator

from sentry.audit.request import Request
from sentry.audit.scope import base_project
from sentry.audit.select import Selection
from sentry.changes.versions import Versions
from sentry.rules.policy.vocabulary import Vocabulary
from sentry.settings import FILE_NAME
from sentry.solidity.program.project import Program
from sentry.support.errors import UsageError
from sentry.workspace.tree import is_contract, join


def with_resolved_policies(request: Request, program: Program, selection: Selection) -> Request:
    """Raises `UsageError` for a name that neither version has."""
    base, settings, file = request.base, request.settings, join(request.settings.home, FILE_NAME)
    changed = set(filter(is_contract, base.changed)) if base else set[str]()
    earlier = (
        Program(base.tree, base_project(request, base.tree, selection)) if base and base.tree and changed else None
    )
    old_names = Versions(earlier, program, changed, ()).naming.earlier if earlier else {}
    others = {old: new for new, old in old_names.items()} | dict(old_names)

    def spellings(name: str) -> Iterator[str]:
        yield name
        yield ".".join(others.get(part, part) for part in name.split("."))

    policies = []
    for policy in settings.rules:
        followed, usable = policy.also_named(spellings), True
        for thing, name in policy.names():
            if Vocabulary(program).has(followed, thing, name):
                continue
            complaint = f"{file}: {Vocabulary(program).complaint(policy, thing, name)}"
            if earlier and Vocabulary(earlier).has(followed, thing, name):
                *_, now = spellings(name)
                fate = "removes" if now == name else f"renames to '{now}'"
                request.warn(f"rule '{policy.name}' names '{name}', which this change {fate}; {file} must follow")
            elif request.trusted and base and file in base.changed:
                request.warn(f"{complaint} The rule is left out, since this change may mend it.")
                usable = False
            else:
                raise UsageError(complaint)
        policies += [followed] * usable
    return request._replace(settings=settings._replace(rules=tuple(policies)))
