"""The stage that checks what the team's rules name, and follows a change's renames."""

from collections.abc import Iterator

from sentry.audit.versions import Earlier, Head
from sentry.changes.versions import Versions
from sentry.rules.policy.model import Policy
from sentry.rules.policy.vocabulary import Vocabulary
from sentry.settings import FILE_NAME
from sentry.support.errors import UsageError
from sentry.workspace.changes import content_of
from sentry.workspace.tree import join


def resolved_policies(head: Head, base: Earlier | None, *, lenient: bool = False) -> tuple[Policy, ...]:
    """Raises `UsageError` for a name that neither version has, unless `lenient` and the change edits the rules."""
    program, settings, file = head.program, head.settings, join(head.settings.home, FILE_NAME)
    earlier = base.program if base and base.is_known and base.changed else None
    old_names = Versions(earlier, program, base.changed, ()).naming.earlier if base and earlier else {}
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
                head.warn(f"rule '{policy.name}' names '{name}', which this change {fate}; {file} must follow")
            elif lenient and base and content_of(base.tree, file) != content_of(head.tree, file):
                head.warn(f"{complaint} The rule is left out, since this change may mend it.")
                usable = False
            else:
                raise UsageError(complaint)
        policies += [followed] * usable
    return tuple(policies)
