"""Taking secrets out of what leaves this machine: passwords in addresses, and values with telling names."""

import re
from typing import Any

_HIDDEN = "***"
_SECRET_NAME = r"(?:password|passwd|pwd|secret|token|credentials?|signature|(?:api|access|secret)[_-]?key)"
_ENDS_IN_SECRET_NAME = re.compile(f"{_SECRET_NAME}$", re.IGNORECASE)
# A password may itself hold a slash or an @.
_USER = re.compile(r"(?<=://)(?:[^\s/:]*:\S*|[^\s/]*)@")
_SIGNED_QUERY = re.compile(r"([?&](?:key|sig)=)[^\s&'\"]+", re.IGNORECASE)
_NAMED_VALUE = re.compile(
    rf"""({_SECRET_NAME}(?:=|['"]? *: *(?=['"])))(?:'[^'\n]*'|"[^"\n]*"|[^\s&'"]+)""", re.IGNORECASE
)


def redact(value: Any, name: str = "") -> Any:
    """A JSON value without its secrets. One whose own ``name`` is a secret's is hidden whole."""
    if value is not None and _ENDS_IN_SECRET_NAME.search(name):
        return _HIDDEN
    if isinstance(value, dict):
        return {key: redact(each, str(key)) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact(each) for each in value]
    if not isinstance(value, str):
        return value
    value = _SIGNED_QUERY.sub(rf"\1{_HIDDEN}", _USER.sub("", value))
    return _NAMED_VALUE.sub(rf"\1{_HIDDEN}", value)


def redact_argument(argument: str) -> str:
    """One word of a command line, in which a secret may hold spaces or be in a mapping."""
    name, equals, _ = argument.partition("=")
    if equals and _ENDS_IN_SECRET_NAME.search(name):
        return f"{name}={_HIDDEN}"
    return re.sub(rf"({_SECRET_NAME} *: *)[^,}}]+", rf"\1{_HIDDEN}", redact(argument), flags=re.IGNORECASE)
