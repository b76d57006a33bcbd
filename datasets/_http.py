"""Asking a server: how long to wait, when to try again, and what to say when it fails."""

import socket
import ssl
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import exceptions
from urllib3.util import Retry

from featsift.datasets._config import DatasetError

#: How long a connection may take to open.
CONNECT_SECONDS = 10.0
#: How long a server may then stay silent.
TIMEOUT_SECONDS = 60.0
#: How often a request is repeated, and how often if the server is silent or hangs up without an answer.
RETRIES, SILENT_RETRIES = 5, 2
#: The waits between attempts are 0, 2, 4, 8 and 16 times this.
BACKOFF_SECONDS = 2.0
#: A server that asks for a longer wait than this is given up.
LONGEST_WAIT_SECONDS = 120.0

_BUSY = frozenset({408, 429, *range(500, 600)} - {501, 505, 511})
_NETWORK_ERRORS = (requests.RequestException, exceptions.HTTPError)


class Interrupted(DatasetError):
    """An answer whose body calls for another attempt. With ``progressed``, earlier failures are forgotten."""

    def __init__(self, message: str, progressed: bool = False) -> None:
        super().__init__(message)
        self.progressed = progressed


class _Unanswered(DatasetError):
    """The server stayed busy or out of reach through every attempt."""


@dataclass
class _Host:
    """What this process has learnt of a server, so that it waits out an outage once, not for each file."""

    answered: bool = False
    given_up: bool = False
    unreachable_until: float = 0.0
    cause: str = ""


_hosts: defaultdict[str, _Host] = defaultdict(_Host)


class _Retry(Retry):
    """Announces each wait, and retries a failed connection once the server has shown that it is there."""

    host = ""

    def new(self, **changes: Any) -> _Retry:
        retry = super().new(**changes)
        retry.host = self.host
        return retry

    def increment(self, *arguments: Any, **options: Any) -> _Retry:
        return super().increment(*arguments, **options).new(connect=None)

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return super().parse_retry_after(retry_after)
        except exceptions.InvalidHeader:
            return 0

    def sleep(self, response: Any = None) -> None:
        last = self.history[-1]
        cause = explain(last.error, self.host) if last.error else _status(last.status or 0, self.host)
        seconds = (response and self.get_retry_after(response)) or self.get_backoff_time()
        if seconds > LONGEST_WAIT_SECONDS:
            raise _Unanswered(f"{cause}, and asks for a wait of {seconds:.0f} s")
        tqdm.write(f"Trying again in {seconds:.0f} s: {cause}.", file=sys.stderr)
        super().sleep(response)


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def persist[T](url: str, attempt: Callable[[], T]) -> T:
    """Repeat ``attempt`` while it is ``Interrupted``. urllib3 cannot, since it retries before the body."""
    host, retry = _hosts[host_of(url)], _policy(url)
    while True:
        try:
            result = attempt()
        except Interrupted as error:
            if error.progressed:
                host.given_up = False
                retry = _policy(url)
            try:
                retry = retry.new(other=None).increment(error=error)
            except exceptions.MaxRetryError:
                host.given_up = True
                raise error from None
            retry.sleep()
        except _Unanswered:
            host.given_up = True
            raise
        else:
            host.given_up = False
            return result


def get(url: str, headers: dict[str, str] | None = None) -> requests.Response:
    """The first answer that does not say that the server is busy. Its body is not read yet."""
    name = host_of(url)
    host, start = _hosts[name], time.monotonic()
    if start < host.unreachable_until:
        raise _Unanswered(host.cause)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_policy(url)))
        try:
            response = session.get(
                url, headers=headers, stream=True, timeout=(CONNECT_SECONDS, TIMEOUT_SECONDS)
            )
        except _NETWORK_ERRORS as error:
            host.cause = explain(error, name)
            if not host.answered and _never_connected(error):
                # A firewall or a dead name server makes each failure slow, so leave it alone in proportion.
                host.unreachable_until = start + 10 * (time.monotonic() - start)
            raise _Unanswered(host.cause) from error
    host.answered = True
    if response.status_code in _BUSY:
        response.close()
        raise _Unanswered(_status(response.status_code, name))
    return response


def require_success(response: requests.Response) -> None:
    if response.status_code not in (200, 206):
        raise DatasetError(_status(response.status_code, host_of(response.url)))


def explain(error: BaseException, host: str) -> str:
    """A failure's cause in a few words, without the layers that the libraries wrap it in."""
    if isinstance(error, DatasetError):
        return str(error)
    causes = _causes(error)

    def among(*kinds: type) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if among(exceptions.ProxyError):
        return f"{host} is out of reach through the proxy"
    if among(socket.gaierror):
        return f"{host} is out of reach (its name is not found)"
    if among(exceptions.NewConnectionError):
        return f"{host} is out of reach ({getattr(causes[-1], 'strerror', None) or 'no connection'})"
    if among(exceptions.ConnectTimeoutError):
        return f"{host} is out of reach (no connection in {CONNECT_SECONDS:g} s)"
    if among(exceptions.ReadTimeoutError):
        return f"{host} was silent for {TIMEOUT_SECONDS:g} s"
    if among(ssl.SSLCertVerificationError):
        return f"the certificate of {host} is not trusted"
    if among(ssl.SSLError):
        return f"the secure connection to {host} failed"
    if among(exceptions.DecodeError):
        return f"{host} sent compressed data that is damaged"
    if among(requests.TooManyRedirects):
        return f"{host} redirects without end"
    if among(exceptions.ProtocolError):
        return f"the transfer from {host} was cut off"
    return f"the address cannot be used ({error})"


def _policy(url: str) -> _Retry:
    """A server that has never answered gets no second connection, so that being offline shows at once."""
    host = _hosts[host_of(url)]
    retry = _Retry(
        total=0 if host.given_up else RETRIES,
        connect=None if host.answered else 0,
        read=SILENT_RETRIES,
        other=0,
        status_forcelist=_BUSY,
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
    )
    retry.host = host_of(url)
    return retry


def _status(code: int, host: str) -> str:
    return f"{host} answered {code}" + (f" ({responses[code]})" if code in responses else "")


def _causes(error: BaseException) -> list[BaseException]:
    inner = error.__cause__ or error.__context__
    return [error, *_causes(inner)] if inner else [error]


def _never_connected(error: BaseException) -> bool:
    kinds = (exceptions.NewConnectionError, exceptions.ConnectTimeoutError)
    return any(isinstance(cause, kinds) for cause in _causes(error))
