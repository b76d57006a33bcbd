"""The store keys of a run's stages. A key covers all that can change the result, and nothing else."""

from dataclasses import dataclass
from typing import Any, Self, cast

from featsift import encoding
from featsift.base import StagedSelector
from featsift.experiments.data import protocols, views
from featsift.experiments.data import table_splits as splits
from featsift.experiments.data.protocols import Protocol
from featsift.experiments.data.tables import TableConfig
from featsift.experiments.hashing import code_digest, digest, module_digest
from featsift.experiments.specs.runs import Run, Trial
from featsift.pretrained import PretrainedSelector


@dataclass(frozen=True)
class Keys:
    """``evaluations`` has a key for each feasible trial. Only two-stage selectors have a ``training``."""

    training: str | None
    selection: str
    evaluations: dict[str, Trial]

    @classmethod
    def of(cls, run: Run, data: str) -> Self:
        """``data`` is the dataset's digest. The seed enters through whatever draws on it."""
        task = run.dataset.task
        selector = run.method.build(run.subset_size or 1, task, run.seed)  # an order serves any K
        kind: type = type(selector)
        rows = _rows(run, run.protocol, data)
        selection = digest(rows, kind.__qualname__, run.method.code, selector.get_params())
        training = None
        if isinstance(selector, StagedSelector):
            training = digest(rows, _definer(kind, "_train"), selector.training_spec())
        elif isinstance(selector, PretrainedSelector):
            first = run.method.build(1, task, views.pretraining_seed(run.protocol, run.seed))
            spec = cast(PretrainedSelector, first).pretraining_spec()
            seen = _rows(run, views.pretraining_protocol(run.protocol), data)
            if run.protocol.shared_pretraining_seed is not None:
                del seen["draw"]
            training = digest(seen, _definer(kind, "_pretrain"), spec)

        evaluators = {trial.evaluator.variant: trial.evaluator for trial in run.feasible}
        specs = {variant: digest(each.spec(task, run.seed)) for variant, each in evaluators.items()}
        evaluations = {
            digest(selection, each.k, specs[each.evaluator.variant]): each for each in run.feasible
        }
        return cls(training, selection, evaluations)


def _rows(run: Run, protocol: Protocol, data: str) -> dict[str, Any]:
    """All that settles what a selector sees."""
    fixed = protocol.is_fixed(run.dataset.provided_train) and not views.hides_anything(protocol)
    modules = [protocols, views] + [splits, encoding] * isinstance(run.dataset, TableConfig)
    return {
        "data": data,
        "protocol": protocol.spec(),
        "draw": None if fixed else (run.seed, run.fold),
        "code": [module_digest(module.__name__) for module in modules],
    }


def _definer(kind: type, method: str) -> tuple[str, str]:
    """The name and the code of the class that defines a method."""
    base = next(base for base in kind.__mro__ if method in vars(base))
    return base.__qualname__, code_digest(base)
