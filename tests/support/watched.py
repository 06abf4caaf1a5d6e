"""A project under `watch`, without the file events."""

from sentry.audit import Request
from sentry.servers.watch.session import Session
from sentry.settings import load_settings
from sentry.workspace.disk import Disk


class Watched:
    def __init__(self, project, files, git=None):
        self.project, self.git = project.write(files), git
        self.session = Session(self.request, git)
        self.session.load()

    def request(self):
        disk = Disk(str(self.project.folder), self.git)
        return Request(disk, disk, [""], load_settings(disk, "", {}, {}), print)

    def save(self, files):
        """The paths of new and of fixed alerts."""
        self.project.write(files)
        return self.after(files)

    def after(self, events):
        self.last = self.session.update(events)
        report = self.last.report
        return sorted({each.path for each in report.new_alerts}), sorted({f.location.path for f in report.fixed})

    def assert_as_a_full_audit(self):
        alerts = {(each.path, each.finding.class_name, None) for each in self.last.report.alerts}
        assert sorted(alerts) == self.project.alerts()
