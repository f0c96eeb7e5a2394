import pytest

from hf_medintake.cli import main
from hf_medintake.cli.terminal import with_options


def test_version(medintake):
    assert medintake("--version").startswith("medintake 0.")


@pytest.mark.parametrize("place", [0, 1])
def test_a_traceback_is_shown_on_request(place, capsys):
    arguments = ["predict"]
    arguments.insert(place, "--traceback")
    assert main(arguments) == 1
    assert "Traceback (most recent call last)" in capsys.readouterr().err


def test_a_bundled_model_goes_by_its_name(medintake):
    assert medintake("predict", "--model", "adr", "nice day").startswith("no_adr")


def test_settings_are_shown_as_options():
    message = "`text_column=`, `skip_broken=True`, `time_format='%d %m'`, `least=5`, `scan`"
    assert (
        with_options(message)
        == "--text-column, --skip-broken, --time-format '%d %m', --least 5, `scan`"
    )
