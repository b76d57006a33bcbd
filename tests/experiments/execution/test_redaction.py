import pytest

from featsift.experiments.execution.redaction import redact, redact_argument


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("method.source=postgresql://me:hunter2@db/x", "method.source=postgresql://db/x"),
        ("method.source='https://me:hun/ter@2@host/x'", "method.source='https://host/x'"),
        ("address=https://hunter2@host", "address=https://host"),
        ("url=https://host/x?a=1&sig=hunter2&b=2", "url=https://host/x?a=1&sig=***&b=2"),
        ("url=https://host/x?access_token=hunter2", "url=https://host/x?access_token=***"),
        ("+method.api_key=hunter 2", "+method.api_key=***"),
        ("method.login={user: me, password: hunter2}", "method.login={user: me, password: ***}"),
        ("--launcher-option=token=hunter2", "--launcher-option=token=***"),
        ("method.n_tokens=8", "method.n_tokens=8"),
        ("url=http://host:5000/x", "url=http://host:5000/x"),
    ],
)
def test_a_command_line_loses_its_secrets_and_nothing_else(typed, kept):
    assert redact_argument(typed) == kept


def test_nested_values_and_logs_do_too():
    config = {"method": {"hf_token": "hunter2", "secret": None, "urls": ["s3://me:hunter2@bucket"], "k": 2}}
    assert redact(config) == {"method": {"hf_token": "***", "secret": None, "urls": ["s3://bucket"], "k": 2}}
    assert redact("{'password': 'hunter 2', 'k': 2}\nnext") == "{'password': ***, 'k': 2}\nnext"
