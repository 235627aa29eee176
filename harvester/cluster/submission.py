"""Sending steps that follow each other, and knowing later what was sent."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from harvester.cluster.jobs import JOB_PREFIX, Step
from harvester.cluster.schedulers import Job, Scheduler, SchedulerError, Sent
from harvester.cluster.site import Site
from harvester.store.journal import Journal, read_journals
from harvester.store.workdir import Workdir

UNKNOWN_ID = "ARRAY_ID"


class Request(NamedTuple):
    """What is handed to the scheduler, and the id that it gave, which a dry run lacks."""

    name: str
    command: list[str]
    script: str
    id: str | None = None


@dataclass(frozen=True)
class Cluster:
    workdir: Workdir
    scheduler: Scheduler
    site: Site

    def queued(self, step_name: str) -> Sent | None:
        """Give this folder's last job for a step, if it is still waiting or running."""
        job_name, last = JOB_PREFIX + step_name, None
        for row in read_journals(self.workdir.logs):
            if (row.get("scheduler"), row.get("name")) == (self.scheduler.name, job_name):
                last = Sent(str(row.get("id")), job_name, bool(row.get("is_array")))
        return last if last and self.scheduler.is_queued(last) else None

    def rehearse(self, steps: list[Step], after: Sent | None = None) -> list[Request]:
        requests = []
        for step in steps:
            job = step.job(self.workdir, self.scheduler)
            requests.append(self._request(job, after))
            after = job.sent_as(UNKNOWN_ID)
        return requests

    def send(self, steps: list[Step], after: Sent | None = None) -> list[Request]:
        """Each step starts when the one before it has ended, however that ended."""
        requests: list[Request] = []
        with Journal(self.workdir.logs) as journal:
            for step in steps:
                job = step.job(self.workdir, self.scheduler)
                # Written first, so that a full or read-only folder stops this before a job is sent.
                journal.append_row({"sending": job.name, "at": datetime.now(UTC)})
                try:
                    sent = self.scheduler.send(job, self.site, after)
                except SchedulerError as error:
                    if not requests:
                        raise
                    raise SchedulerError(
                        f"{error}; job {requests[-1].id} was sent before that, so run"
                        f" harvester {step.command} when it has ended"
                    ) from None
                journal.append_row({"scheduler": self.scheduler.name, **sent._asdict()})
                requests.append(self._request(job, after)._replace(id=sent.id))
                after = sent
        return requests

    def _request(self, job: Job, after: Sent | None) -> Request:
        return Request(job.name, self.scheduler.command(job, self.site, after), job.script)
