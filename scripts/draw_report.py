"""Redraws docs/report.png: the top of the report on the model-written sample timeline."""

from pathlib import Path
from tempfile import TemporaryDirectory

from headless import chromium

from hf_medintake.cli import main as medintake

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "report.png"
WIDTH, HEIGHT = 1064, 985


def main() -> None:
    with TemporaryDirectory() as folder:
        scan, page = Path(folder, "scan.parquet"), Path(folder, "report.html")
        for command in (["scan", "--sample", "--output", scan], ["report", scan, "--output", page]):
            if status := medintake([str(word) for word in command]):
                raise SystemExit(status)
        size = [f"--window-size={WIDTH},{HEIGHT}", "--force-device-scale-factor=1.5"]
        chromium(page.as_uri(), f"--screenshot={PICTURE}", "--hide-scrollbars", *size)


if __name__ == "__main__":
    main()
