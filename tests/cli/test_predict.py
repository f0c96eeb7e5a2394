import csv
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from hf_medintake import Classifier

COMMAND = [sys.executable, "-m", "hf_medintake", "predict"]


def test_posts_as_arguments(medintake):
    first, second = medintake("predict", "took two advil", "a nap\x1b[2J\n").splitlines()
    assert first.startswith("intake ") and first.endswith(" took two advil")
    assert second.startswith("non_intake ") and second.endswith(r" a nap\u001b[2J")


def test_every_row_comes_out_in_order(medintake, checkpoint, write_csv, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_medintake.data.formats.text.BATCH_BYTES", 500)
    texts = [f"took {n} advil" if n % 7 else "[deleted]" for n in range(200)]
    rows = [(10**18 + n, text, "mine") for n, text in enumerate(texts)]
    source = write_csv(tmp_path / "in.csv", rows, header=("id", "text", "label"))
    medintake("predict", "--model", checkpoint, "--input", source, "--output", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    assert [(int(row["id"]), row["text"], row["input_label"]) for row in written] == rows
    expected = Classifier.from_pretrained(checkpoint).predict_proba(texts)[:, 0]
    for n, row in enumerate(written):
        if n % 7:
            assert float(row["p_intake"]) == pytest.approx(expected[n], abs=1e-5)
        else:
            assert row["label"] == row["score"] == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["hi", "--output", "x.csv"], "--input"),
        (["hi", "--frobnicate"], "unrecognized"),
        (["--input", "absent.csv"], "absent.csv"),
        ([__file__], "use --input"),
    ],
)
def test_mistakes_get_one_line(medintake, arguments, message):
    assert message in medintake("predict", *arguments, fails=True)


def test_standard_streams():
    done = subprocess.run(
        [*COMMAND, "--input", "-"], input=b"took two advil\n", capture_output=True
    )
    assert (json.loads(done.stdout)["label"], done.stderr) == (
        "intake",
        b"Read 1 post as table (text: text); skipped nothing.\n",
    )


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "in.txt").write_text("took two advil\n" * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--input", tmp_path / "in.txt"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(tmp_path, stop):
    with subprocess.Popen(
        [*COMMAND, "--input", "-", "--output", tmp_path / "out.jsonl"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Ignored under `&`
    ) as process:
        process.stdin.write(b"took two advil\n" * 20_000)  # Returns once it is being read.
        time.sleep(0.1)
        assert any(tmp_path.iterdir())
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + stop)
    assert not any(tmp_path.iterdir())


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    environment = {k: v for k, v in os.environ.items() if k not in ("CI", "ORT_DISABLE_TELEMETRY")}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([*COMMAND, "took two advil"], env=environment, check=True)
    assert not any(tmp_path.iterdir())
