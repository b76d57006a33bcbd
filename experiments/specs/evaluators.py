"""An evaluator config, and the predictor that it builds."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self

from hydra.errors import InstantiationException
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.svm import SVC

from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.hashing import editable_digest, is_editable, is_ours
from featsift.experiments.specs import adapter
from featsift.experiments.specs.methods import import_class
from featsift.experiments.specs.signatures import parameters_of
from featsift.library_internals import validate_params

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Evaluator:
    """A predictor for each task. Its name stands for ``settings``; ``params`` holds changes to them.

    A ``mirrored`` one misreads an order on purpose: for feature i, it takes the i-th from the end.
    """

    name: str
    label: str
    targets: dict[str, str]
    params: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    mirrored: bool = False

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        params = dict(config)
        if "name" not in params:
            raise UsageError(f"An evaluator's config needs a name, and has {', '.join(params)}.")
        name, targets = params.pop("name"), {task: params.pop(task) for task in TASKS if task in params}
        if "_target_" in params:
            kind = import_class(target := params.pop("_target_"))
            kinds = zip(TASKS, (ClassifierMixin, RegressorMixin), strict=True)
            tasks = [task for task, mixin in kinds if isinstance(kind, type) and issubclass(kind, mixin)]
            targets = dict.fromkeys(tasks or TASKS, target) | targets
        label, settings = params.pop("label", name), params.pop("settings", {})
        return cls(name, label, targets, params, settings, params.pop("mirrored", False))

    def with_params(self, params: dict[str, Any]) -> Self:
        return replace(self, params=self.params | params)

    def seed(self, task: str, seed: int) -> dict[str, int]:
        """The seed as a parameter, if the predictor draws on one."""
        kind = import_class(self.targets[task])
        # SVC has a random_state, but draws from it only to fit probabilities.
        draws = "random_state" in _parameters(kind) and not issubclass(kind, SVC)
        return {"random_state": seed} if draws else {}

    def spec(self, task: str, seed: int) -> list[Any]:
        """All that settles an evaluation, besides the samples, the features and the code."""
        target = self.targets[task]
        predictor = target.rpartition(".")[2] if is_ours(target) else target  # our modules may move
        params = self.seed(task, seed) | self.settings | self.params
        return [predictor, params, self.mirrored, seed if "_target_" in repr(params) else None]

    def code(self, task: str) -> str | None:
        """A hash of the predictor's code, unless that is an installed library's."""
        return editable_digest(import_class(self.targets[task]))

    def is_users(self, task: str) -> bool:
        """Whether it may run a user's own code."""
        return is_editable(self.targets[task]) or "_target_" in repr(self.settings | self.params)

    @cached_property
    def variant(self) -> str:
        """The name, with any parameters."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in sorted(self.params.items()))])

    def parameters(self, task: str) -> set[str]:
        """The names that can be set."""
        if task not in self.targets:
            raise UsageError(f"Evaluator {self.name} names no predictor for {task}.")
        kind = import_class(self.targets[task])
        if not (
            isinstance(kind, type) and all(hasattr(kind, name) for name in ("fit", "predict", "get_params"))
        ):
            raise UsageError(
                f"Evaluator {self.name}: {self.targets[task]} is not a scikit-learn predictor class, with"
                " fit, predict and get_params."
            )
        return _parameters(kind) | self.settings.keys()

    def check(self, task: str) -> None:
        """Refuse unknown parameters, and bad values where the predictor can tell."""
        known = self.parameters(task)
        for name in self.params:
            check_name(f"{self.name} parameter", name, known)
        try:
            validate_params(self.build(task, seed=0))
        except (ValueError, TypeError, InstantiationException) as error:
            raise UsageError(f"Evaluator {self.name}: {error}") from error

    def build(self, task: str, seed: int) -> Any:
        kind, params = import_class(self.targets[task]), self.seed(task, seed) | self.settings | self.params
        if "_target_" not in repr(params):
            return kind(**params)
        return adapter.seeded(kind(**adapter.instantiated(params)), seed)


@cache
def _parameters(kind: type) -> set[str]:
    """CatBoost's ``get_params`` lists only those that are set, and XGBoost's signature only a few."""
    named = [each for each in parameters_of(kind).values() if each.kind != each.VAR_KEYWORD]
    has_required = any(each.default is each.empty for each in named)
    return {each.name for each in named} | (set() if has_required else kind().get_params().keys())
