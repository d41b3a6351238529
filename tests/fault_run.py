"""Jobs go in through the API while faults strike, in an order that a seed fixes. Then every job is audited.

It needs Linux. A full disk is a limit on file size, set on the run's own processes.
"""

import http.client
import json
import os
import random
import resource
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import psutil
from sqlalchemy import func
from sqlmodel import col, select

from foilsmith.core.documents import Document
from foilsmith.core.errors import ModelError
from foilsmith.core.jobs import OPEN_STATES
from foilsmith.storage import accounts, chunks, jobs, sources, tokens
from foilsmith.storage.tables import Chunk, Job, ModelVersion, Worker
from tests.cluster import Cluster, embedded_broker, freeze, ready
from tests.scripted import ScriptedDistractors, ScriptedPipelines, chapter, sentences
from tests.services import free_port
from tests.stocking import examples, question_set, stored, wait_for

LEASE_SECONDS = 2
WORKERS = 2
OPEN_JOBS = 2  # kept waiting, so that faults find work under way
# The run kills workers all the time, which is no chunk's fault. Errors keep their usual limit.
SETTINGS = {"lease_seconds": LEASE_SECONDS, "sweep_seconds": 0.4, "stretch_seconds": 0.1, "max_crashes": 1000}

GOOD, VAGUE, CHECKED, STEPS = 19, 15, 200, 8


class _SlowPipelines(ScriptedPipelines):
    """Its model calls take a while and notice nothing. While the file `hold` exists, they do not end."""

    def __init__(self, folder, fenced):
        super().__init__(before_returning=self._call_model, pipeline=ScriptedDistractors(self._call_model))
        self._folder = folder
        if not fenced:
            chunks._fenced = _unfenced

    def check_each(self, questions, sources):
        self._call_model()
        return super().check_each(questions, sources)

    def _call_model(self, *_):
        time.sleep(0.08)
        while (self._folder / "hold").exists():
            (self._folder / f"{os.getpid()}.held").touch()
            time.sleep(0.02)


def _unfenced(session, chunk_id, _attempt, **values):
    session.get(Chunk, chunk_id).sqlmodel_update(values)
    return True


@dataclass
class Report:
    faults: Counter
    jobs: int
    repeated_chunks: int
    problems: list[str]


class FaultRun:
    def __init__(self, folder, seed, postgres=None, redis=None, *, fenced=True, **urls):
        self.folder, self.postgres, self.redis, self.random = folder, postgres, redis, random.Random(seed)
        self.cluster = Cluster(folder, partial(_SlowPipelines, folder, fenced), **SETTINGS, **urls)
        self.queue, self.port = self.cluster.queue, free_port()
        self.commands = {"web": ("web", "--port", self.port), "sweeper": ("sweeper",)}
        self.commands |= dict.fromkeys(range(WORKERS), ("worker",))
        self.processes, self.problems = {}, []
        self.sent, self.accepted = [], {}  # specs, and job ids by their place in that list
        self.kinds = [
            *(self.kill_a_worker, self.terminate_a_worker, self.kill_the_sweeper, self.kill_the_web_server),
            *(self.freeze_a_worker, self.freeze_a_worker_in_a_model_call),
            *(self.flush_the_broker, self.submit_while_the_broker_is_down, self.fill_the_disk),
            *((self.restart_redis, self.restart_postgresql, self.crash_postgresql) if postgres else ()),
        ]

    def run(self, count=None, kinds=None):
        """Shuffles the kinds of fault and deals them, again and again. Without a count, each strikes once."""
        kinds, faults = list(kinds or self.kinds), Counter()
        with self.cluster:
            self._prepare()
            for number in range(count or len(kinds)):
                if number % len(kinds) == 0:
                    self.random.shuffle(kinds)
                self._restore()
                self._keep_busy()
                time.sleep(self.random.uniform(0, 0.4))
                (fault := kinds[number % len(kinds)])()
                faults[fault.__name__.replace("_", " ")] += 1
            self._restore()
            wait_for(lambda: all(map(self._send, range(len(self.sent)))))
            with suppress(AssertionError):  # the audit names the jobs that are left
                wait_for(lambda: not self._count(Job, col(Job.state).in_(OPEN_STATES)))
            self._audit()
            return Report(faults, len(self.accepted), self._count(Chunk, Chunk.attempt > 1), self.problems)

    # The faults

    def kill_a_worker(self):
        self._kill(self.random.randrange(WORKERS))

    def terminate_a_worker(self):
        worker = self.processes.pop(self.random.randrange(WORKERS))
        worker.terminate()
        worker.join(90)
        if worker.exitcode != 0:
            self.problems.append(f"After SIGTERM, {worker.log.name} had the status {worker.exitcode}.")

    def kill_the_sweeper(self):
        self._kill("sweeper")

    def kill_the_web_server(self):
        """While it answers a submission, which is later sent again."""
        client = threading.Thread(target=self._submit)
        client.start()
        time.sleep(self.random.uniform(0, 0.05))
        self._kill("web")
        client.join()

    def freeze_a_worker(self):
        """Wherever it is, which may be inside a transaction."""
        worker = self.processes[self.random.randrange(WORKERS)]
        os.kill(worker.pid, signal.SIGSTOP)
        time.sleep(LEASE_SECONDS * self.random.uniform(0.5, 1.5))
        os.kill(worker.pid, signal.SIGCONT)

    def freeze_a_worker_in_a_model_call(self):
        """Until another has done its chunk, so that it wakes with a result that is stored already."""
        (self.folder / "hold").touch()
        worker = wait_for(self._held_worker)
        freeze(self.queue, worker.pid)
        with self.queue.database.read() as session:
            own = select(Chunk.id).join(Worker, Worker.id == Chunk.worker).where(Worker.pid == worker.pid)
            held = session.exec(own.where(Chunk.state == "running")).all()
        (self.folder / "hold").unlink()
        wait_for(lambda: not self._count(Chunk, col(Chunk.id).in_(held), col(Chunk.state).in_(OPEN_STATES)))
        for mark in self.folder.glob("*.held"):
            mark.unlink()
        os.kill(worker.pid, signal.SIGCONT)
        time.sleep(0.3)

    def flush_the_broker(self):
        self._submit()
        if self.redis:
            return self.redis.flush()
        with embedded_broker(self.queue) as broker:
            return broker.execute("DELETE FROM kombu_message")

    def submit_while_the_broker_is_down(self):
        if self.redis:
            self.redis.stop()
            accepted = self._submit()
            self.redis.start()
        else:
            with embedded_broker(self.queue) as broker:
                broker.execute("BEGIN EXCLUSIVE")
                accepted = self._submit()
        if not accepted:
            self.problems.append("A job was refused while the broker was down.")

    def restart_redis(self):
        self._bounce(self.redis, self.redis.kill)

    def restart_postgresql(self):
        self._bounce(self.postgres, self.postgres.stop)

    def crash_postgresql(self):
        self._bounce(self.postgres, self.postgres.kill)

    def fill_the_disk(self):
        """No process of the product or of PostgreSQL can write to any file. Then room is made."""
        self._limit_files(1)
        self._submit()
        time.sleep(LEASE_SECONDS * self.random.uniform(0.2, 1.2))
        self._limit_files(resource.getrlimit(resource.RLIMIT_FSIZE)[0])
        if self.postgres:
            self.postgres.kill()  # it gives up when it cannot write its log, and has to be started again
            self.postgres.start()

    def _limit_files(self, size):
        for process in self.processes.values():
            resource.prlimit(
                process.pid, resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
            )
        if self.postgres and size == 1:
            server = psutil.Process(self.postgres.process.pid)
            for each in (server, *server.children()):
                command = ["prlimit", f"--pid={each.pid}", "--fsize=1:"]
                subprocess.run(command, user=self.postgres.user, capture_output=True, check=each is server)

    def _kill(self, role):
        process = self.processes.pop(role)
        process.kill()
        process.join()

    def _bounce(self, server, end):
        end()
        self._submit()
        time.sleep(self.random.uniform(0, 1))
        server.start()

    def _held_worker(self):
        self._keep_busy()
        return next(
            (each for each in self.processes.values() if (self.folder / f"{each.pid}.held").exists()), None
        )

    # Keeping it going

    def _prepare(self):
        text = Document(name="a.md", blocks=[*chapter(GOOD).blocks, *chapter(VAGUE, "vague").blocks])
        with self.queue.database.write() as session:
            account = accounts.create_account(session, "ada", "a long password", accounts.Role.ADMINISTRATOR)
            _, self.token = tokens.issue_api_token(session, account, "faults")
            source_id = sources.add_source(session, text).id
        checked, learned = (question_set(self.queue, examples(size)) for size in (CHECKED, 40))
        self.specs = [
            # Asked for one too many, it has to go through every sentence, and reject each vague one once.
            {"type": "generate", "source_ids": [source_id], "count": GOOD + 1},
            {"type": "check", "question_set_id": checked},
            {"type": "train-distractors", "question_set_ids": [learned], "recipe": {"epochs": STEPS // 4}},
        ]

    def _restore(self):
        """Starts what a fault ended. Nothing else should have ended."""
        for role, process in list(self.processes.items()):
            if not process.is_alive():
                self.problems.append(f"{process.log.name} ended by itself: {process.log.read_text()[-2000:]}")
                del self.processes[role]
        started = {
            role: self.cluster.start(*line)
            for role, line in self.commands.items()
            if role not in self.processes
        }
        self.processes |= {role: ready(process) for role, process in started.items()}

    def _keep_busy(self):
        for _ in range(OPEN_JOBS - self._count(Job, col(Job.state).in_(OPEN_STATES))):
            self._submit()

    def _submit(self):
        spec = self.specs[len(self.sent) % len(self.specs)]
        self.sent.append(spec | {"name": f"M{len(self.sent)}"} if "recipe" in spec else spec)
        return self._send(len(self.sent) - 1)

    def _send(self, number):
        """Whether it was accepted. Each request has its own idempotency key."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)
        with closing(connection), suppress(OSError, http.client.HTTPException):
            body = json.dumps(self.sent[number])
            connection.request("POST", "/api/jobs", body, headers | {"Idempotency-Key": f"job-{number}"})
            response = connection.getresponse()
            answer = response.read()
            if response.status == 202:
                job_id = json.loads(answer)["id"]
                if self.accepted.setdefault(number, job_id) != job_id:
                    self.problems.append(f"Job {self.accepted[number]} was accepted, and is lost.")
                return True
            if response.status != 503:
                self.problems.append(f"A submission got the status {response.status}: {answer}")
        return False

    def _count(self, table, *conditions):
        with self.queue.database.read() as session:
            return session.exec(select(func.count()).select_from(table).where(*conditions)).one()

    # The audit

    def _audit(self):
        if (total := self._count(Job)) != len(self.sent):
            self.problems.append(f"{len(self.sent)} requests made {total} jobs.")
        if left := self._count(Chunk, col(Chunk.state).in_(OPEN_STATES)):
            self.problems.append(f"Work is doubled or lost: {left} chunks are still open.")
        for job_id in self.accepted.values():
            job = self.queue.status(job_id).job
            if job.state != "succeeded":
                self.problems.append(f"Job {job_id} is lost: it is {job.state}. {job.error or ''}")
                continue
            try:
                found, expected = self._results(job)
            except (ModelError, FileNotFoundError) as error:
                found, expected = error, "a model"
            if found != expected:
                self.problems.append(
                    f"Job {job_id}'s results are doubled or missing: {found}, not {expected}."
                )

    def _results(self, job):
        with self.queue.database.read() as session:
            verdicts = [verdict["id"] for verdict in chunks.check_verdicts(session, job.id)]
            rejected = len(jobs.list_rejections(session, job.id, limit=1000).items)
            folders = session.exec(select(ModelVersion.folder).where(ModelVersion.job_id == job.id)).all()
            scores = len(jobs.list_scores(session, job.id))
        if job.type == "generate":
            cited = sorted(row.question.evidence.text for row in stored(self.queue, job_id=job.id))
            return (job.done, rejected, job.rejections, cited == sorted(sentences(GOOD))), (
                GOOD,
                VAGUE,
                {"vague": VAGUE},
                True,
            )
        if job.type == "check":
            return (job.done, verdicts == [each.id for each in examples(CHECKED)]), (CHECKED, True)
        models = [json.loads((self.queue.folders.open(each) / "model.json").read_text()) for each in folders]
        return (models, scores), ([list(range(1, STEPS + 1))], 3)
