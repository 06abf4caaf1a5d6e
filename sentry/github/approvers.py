"""Whether those whom the settings name have approved a pull request's last commit."""

from collections.abc import Sequence
from functools import cache, cached_property
from urllib.parse import quote

from sentry.findings import Problem
from sentry.github.api import Api
from sentry.github.codeowners import owners_of
from sentry.github.endpoint import ApiError
from sentry.github.event import Event
from sentry.results import Report
from sentry.settings import CODE_OWNERS
from sentry.support.sources import Sources

_DECIDING = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")  # a later comment withdraws nothing
_MEND = "give the job `pull-requests: read`. For a team, pass a github-token that may list its members, or name people"


class Approvers:
    def __init__(self, named: Sequence[str], base: Sources, event: Event, api: Api) -> None:
        self._named, self._base, self._event, self._api = named, base, event, api
        self._members = cache(self._list_members)
        self._answers: dict[str, bool] = {}
        self._doubts: dict[str, str] = {}  # by file, why there is no answer

    @property
    def were_asked(self) -> bool:
        return bool(self._answers)

    def approve(self, path: str) -> bool:
        if path not in self._answers:
            self._answers[path] = self._has_approval(path)
        return self._answers[path]

    def told(self, report: Report) -> Report:
        """With who is waited for. A run that could not find out does not pass."""
        waiting = (path for path, is_approved in self._answers.items() if not is_approved and path not in self._doubts)
        notes = dict.fromkeys(map(self._request, waiting))
        problems = [
            Problem("approval", "", None, f"cannot tell whether an acceptance is approved: {cause}", _MEND)
            for cause in dict.fromkeys(self._doubts.values())
        ]
        return report._replace(notes=[*report.notes, *notes], problems=[*report.problems, *problems])

    def _request(self, path: str) -> str:
        if not (names := self._entitled(path)):
            return f"Nobody can approve an acceptance in {path}: it has no code owner, and the settings name no other."
        who = " or ".join(name.removeprefix("@") for name in names)
        return f"An acceptance counts once {who} approves the last commit. Its author cannot."

    def _entitled(self, path: str) -> list[str]:
        owners = owners_of(path, self._base) if CODE_OWNERS in self._named else []
        return list(dict.fromkeys([*(name for name in self._named if name != CODE_OWNERS), *owners]))

    def _has_approval(self, path: str) -> bool:
        """One approver who can be recognised is enough, whatever is unknown of the others."""
        doubt = None
        for name in sorted(self._entitled(path), key=lambda name: "/" in name):
            try:
                if self._reviewers() and self._reviewers() & self._logins(name):
                    return True
            except ApiError as error:
                doubt = doubt or str(error)
        if doubt:
            self._doubts[path] = doubt
        return False

    def _logins(self, name: str) -> set[str]:
        if not name.startswith("@"):
            raise ApiError("CODEOWNERS names an owner by email address, and a review gives only a login")
        return self._members(name[1:]) if "/" in name else {name[1:].casefold()}

    def _list_members(self, team: str) -> set[str]:
        organization, _, slug = (quote(part, safe="") for part in team.partition("/"))
        try:
            members = self._api.step("members: read").pages(f"/orgs/{organization}/teams/{slug}/members")
            return {member["login"].casefold() for member in members}
        except ApiError as error:
            cause = "the token may not see it, or there is none" if error.status in (403, 404) else error
            raise ApiError(f"the team {team} cannot be listed ({cause})") from error
        except (LookupError, TypeError, AttributeError) as error:
            raise ApiError(f"the list of the team {team} has an unexpected shape ({error!r})") from error

    def _reviewers(self) -> set[str]:
        if isinstance(self._approving, ApiError):
            raise self._approving
        return self._approving

    @cached_property
    def _approving(self) -> set[str] | ApiError:
        """Those whose last word is an approval of the head commit. A failure is kept too, or each file would wait."""
        event, step = self._event, self._api.step("pull-requests: read")
        if (number := event.number or event.queued_number) is None:
            return ApiError("the merge queue's branch names no pull request")
        try:
            pull = step.request("GET", f"pulls/{number}")
            head, author = event.head or pull["head"]["sha"], pull["user"]["login"].casefold()
            reviews = (each for each in step.pages(f"pulls/{number}/reviews") if each["user"])
            last = {each["user"]["login"].casefold(): each for each in reviews if each["state"] in _DECIDING}
            return {who for who, it in last.items() if (it["state"], it["commit_id"]) == ("APPROVED", head)} - {author}
        except ApiError as error:
            return error
        except (LookupError, TypeError, AttributeError) as error:
            return ApiError(f"the list of reviews has an unexpected shape ({error!r})")
