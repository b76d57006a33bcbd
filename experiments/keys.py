"""The store keys of a run's stages. A key covers all that can change the result, and nothing else."""

from dataclasses import dataclass
from typing import Self

from featsift._base import StagedSelector
from featsift.experiments import evaluators, protocols
from featsift.experiments.fingerprints import code_digest, digest, module_digest
from featsift.experiments.runs import Run, Trial


@dataclass(frozen=True)
class Keys:
    """``evaluations`` has a key for each feasible trial. Only a ``StagedSelector`` has a ``training``."""

    training: str | None
    selection: str
    evaluations: dict[str, Trial]

    @classmethod
    def of(cls, run: Run, data: str) -> Self:
        """``data`` is the dataset's digest. The seed enters through whatever draws on it."""
        draw = None if run.protocol.is_fixed(run.dataset.provided_train) else (run.seed, run.fold)
        rows = (data, run.protocol.spec(), draw, module_digest(protocols.__name__))

        task = run.dataset.task
        selector = run.method.build(1, task, run.seed)  # any K reads the same order
        kind: type = type(selector)
        selection = digest(rows, kind.__qualname__, code_digest(kind), selector.get_params())
        training = None
        if isinstance(selector, StagedSelector):
            trainer = next(base for base in kind.__mro__ if "_train" in vars(base))
            training = digest(rows, trainer.__qualname__, code_digest(trainer), selector.training_spec())

        evaluations, code = {}, module_digest(evaluators.__name__)
        for trial in run.feasible:
            evaluator = trial.evaluator
            seed = evaluator.build(task, run.seed).get_params().get("random_state")
            key = digest(selection, trial.k, evaluator.targets[task], evaluator.params, seed, code)
            evaluations[key] = trial
        return cls(training, selection, evaluations)
