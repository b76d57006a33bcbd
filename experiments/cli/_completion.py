"""Tab completion, installed as Hydra's is: ``eval "$(featsift run -sc install=bash)"``."""

import os
import re
import shlex
from argparse import ArgumentParser
from contextlib import suppress
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import yaml
from omegaconf import OmegaConf

from featsift.experiments.cli._parsers import parsers
from featsift.experiments.errors import UsageError, check_name
from featsift.experiments.specs.catalog import Catalog
from featsift.experiments.specs.metrics import METRICS

_FOLDER_FLAGS = ("--config-dir", "-cd", "--config-path", "-cp")
# Bash ends a word at "=", so the query is told which part of the word its answers will replace.
_BASH = """\
_featsift_completion() {
    local IFS=$'\\n'
    COMPREPLY=($(COMP_LINE="${COMP_LINE:0:$COMP_POINT}" COMP_WORD="$2" "$1" run -sc query=bash 2>/dev/null))
}
complete -o nospace -o default -F _featsift_completion featsift"""
_ZSH = """\
_featsift_completion() {
    local -a found
    found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" ${words[1]} run -sc query=zsh 2>/dev/null)"})
    (( $#found )) && compadd -Q -S '' -- $found || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _featsift_completion featsift"""
_FISH = """\
function _featsift_completion
    set -l words (commandline -cpo)
    set -l found (env COMP_LINE=(commandline -cp) $words[1] run -sc query=fish 2>/dev/null)
    and set -q found[1]
    and printf '%s\\n' $found
    or __fish_complete_path (commandline -ct)
end
complete -c featsift -f -a '(_featsift_completion)'"""
_SCRIPTS = {
    "install": {"bash": _BASH, "zsh": _ZSH, "fish": _FISH},
    "uninstall": {
        "bash": "complete -r featsift; unset -f _featsift_completion",
        "zsh": "compdef -d featsift; unfunction _featsift_completion",
        "fish": "complete -e -c featsift; functions -e _featsift_completion",
    },
}


def main(request: str) -> int:
    action, _, shell = request.partition("=")
    check_name("completion command", action, [*_SCRIPTS, "query"])
    check_name("shell", shell, _SCRIPTS["install"])
    if action != "query":
        print(_SCRIPTS[action][shell])
        return 0
    *words, word = _words(os.environ.get("COMP_LINE", ""))
    kept = len(word) - len(os.environ.get("COMP_WORD", word))
    with suppress(UsageError):  # a line that is being typed is often no valid command
        for each in sorted(each for each in _candidates(words[1:], word) if each.startswith(word)):
            # fish adds a space itself. A key is followed by its value, and an option perhaps by a comma.
            ending = " " if shell != "fish" and "=" not in each and not each.endswith(".") else ""
            print(each[max(kept, 0) :] + ending)
    return 0


def _words(line: str) -> list[str]:
    """The last is the one being completed, and may be empty or lack its closing quote."""
    for closing in ("", "'", '"'):
        with suppress(ValueError):
            *words, last = shlex.split(f"{line}${closing}")
            return [*words, last.removesuffix("$")]
    return [""]


def _candidates(words: list[str], word: str) -> list[str]:
    commands = parsers()[1]
    if not words:
        return list(commands)
    if (parser := commands.get(words[0])) is None:
        return []
    parser.color = False  # the flags and their choices are read from its help
    if word.startswith("-"):
        return _flags(parser)
    folders = _values(words, *_FOLDER_FLAGS)
    folder = Path(folders[-1]).expanduser() if folders else None
    if words[-1] in ("--config-name", "-cn"):
        return [path.stem for path in folder.glob("*.yaml")] if folder else []
    if choices := re.search(rf"\s{re.escape(words[-1])}(?:, -\S+)* \[?\{{(.*?)\}}", parser.format_help()):
        return choices[1].split(",")
    if words[0] != "run" or words[-1] in _FOLDER_FLAGS:
        return []
    catalog, (key, equals, values) = Catalog(folder), word.partition("=")
    if equals:
        swept = values[: values.rfind(",") + 1]
        return [f"{key}={swept}{each}" for each in _options(catalog, key.lstrip("+"))]
    if "." not in word:
        return _keys(word)
    config_name = _values(words, "--config-name", "-cn") or ["run"]
    overrides = [
        each
        for before, each in pairwise(words)
        if "=" in each and not each.startswith("-") and before != "--launcher-option"
    ]
    return _settings(catalog, overrides, config_name[-1], word)


def _flags(parser: ArgumentParser) -> list[str]:
    return sorted(set(re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", parser.format_help(), re.MULTILINE)))


def _values(words: list[str], *flags: str) -> list[str]:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("-") else [word])]
    return [value for flag, value in pairwise(parts) if flag in flags]


def _keys(word: str) -> list[str]:
    """From the YAML file, since the schema would take a second to import."""
    config = yaml.safe_load((files("featsift.configs") / "run.yaml").read_bytes())
    groups = [group for each in config.pop("defaults") if isinstance(each, dict) for group in each]
    keys = [f"{key}=" for key in [*groups, *config] if key != "hydra"]
    if word in groups:
        keys.append(f"{word}.")
    return [*keys, "+experiment=", "hydra.", "hydra/launcher=", "hydra/sweeper="]


def _options(catalog: Catalog, key: str) -> list[str]:
    if key in catalog.options:
        return catalog.options[key]
    if key == "metric":
        return list(METRICS)
    from featsift.experiments.specs.composer import Composer  # late, since it needs scikit-learn

    return Composer(catalog).options(key)


def _settings(catalog: Catalog, overrides: list[str], config_name: str, word: str) -> list[str]:
    """The keys that go on from a dotted word, for the methods or evaluators that the line has chosen."""
    from featsift.experiments.specs.composer import Composer  # late, since they need scikit-learn
    from featsift.experiments.specs.grids import make_grids
    from featsift.experiments.specs.overrides import parse
    from featsift.experiments.specs.parameters import parameter_names
    from featsift.experiments.specs.schema import GROUP_KEYS, GROUP_SETTINGS, leaves

    composer, group = Composer(catalog, config_name), word.partition(".")[0]
    grids = make_grids(composer, list(filter(composer.is_group, parse(overrides))), multirun=True)
    keys = {f"{group}.{name}" for name in GROUP_SETTINGS.get(group, [])}
    if group == "hydra":
        keys |= set(leaves(OmegaConf.to_container(grids[0].master.hydra), group))
    for section in [each for grid in grids if group in GROUP_KEYS for each in grid.sections[group].values()]:
        keys |= set(leaves(section.value, group))
        if group not in GROUP_SETTINGS:
            keys |= {f"{group}.{name}" for name in parameter_names(catalog, group, section)}
    depth = word.count(".") + 1
    parts = [key.split(".") for key in keys]
    return list({".".join(each[:depth]) + ("." if each[depth:] else "=") for each in parts})
