"""The progress bar, and its estimate of the time left."""

import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Collection
from statistics import fmean

from tqdm import tqdm

from featsift.experiments.execution.jobs import Job

Kind = tuple[str, ...]

#: What a command prints, for its log file. It is apart from the root logger, so that nothing prints twice.
TRANSCRIPT = logging.Logger("featsift", logging.INFO)
TRANSCRIPT.addHandler(logging.NullHandler())


def say(message: str) -> None:
    """Print to stderr, above any progress bar."""
    tqdm.write(message, file=sys.stderr)
    TRANSCRIPT.info(message)


def _kind(job: Job) -> Kind:
    return job.stage, job.run.dataset.name, job.evaluator.name if job.evaluator else "", job.run.method.name


class Progress(tqdm):
    """Jobs differ a thousandfold in cost, so each is expected to take as long as the most alike so far."""

    def __init__(self, jobs: Collection[Job], workers: int, shown: bool = True) -> None:
        self._left, self._workers = Counter(map(_kind, jobs)), workers
        self._times: defaultdict[Kind, list[float]] = defaultdict(list)
        super().__init__(
            total=len(jobs),
            bar_format="|{bar:20}| {n} of {total} jobs, {elapsed} gone{postfix}",
            miniters=0,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            disable=not (jobs and shown),
        )

    def tick(self) -> None:
        """Keep the clock running during a long job."""
        self.update(0)

    def finish(self, job: Job, seconds: float) -> None:
        kind = _kind(job)
        self._left[kind] -= 1
        for length in range(len(kind) + 1):
            self._times[kind[:length]].append(seconds)
        self.set_postfix_str(f"about {self.format_interval(self.seconds_left())} left", refresh=False)
        self.update()

    def seconds_left(self) -> float:
        def expected(kind: Kind) -> float:
            # The latest times, since the first ones include starting a worker.
            return fmean(self._times[kind][-20:]) if kind in self._times else expected(kind[:-1])

        return sum(count * expected(kind) for kind, count in self._left.items() if count) / self._workers
