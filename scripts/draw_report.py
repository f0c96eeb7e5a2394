"""Redraws docs/report.png: one drug in the report on the model-written sample timeline."""

from pathlib import Path
from tempfile import TemporaryDirectory

from headless import chromium

from hf_medintake import sample_path, scan, summarize
from hf_medintake.surveillance.saving import save_report

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "report.png"
DRUG, LAST_SECTION = "semaglutide", "Stops and switches"
WIDTH, MARGIN = 1240, 16


def main() -> None:
    size = {"width": WIDTH, "height": 1800}
    with TemporaryDirectory() as folder, chromium(viewport=size, device_scale_factor=1.5) as page:
        report = Path(folder, "report.html")
        save_report(summarize(scan(sample_path())), page=report)
        page.goto(f"{report.as_uri()}#drug={DRUG}")
        last = page.locator("section", has_text=LAST_SECTION).bounding_box()
        height = last["y"] + last["height"] + MARGIN
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


if __name__ == "__main__":
    main()
