import csv
from pathlib import Path

import openpyxl
import pytest

from hf_medintake.data.corpus.drug_labels import read_drug_labels
from tests.surveillance.made_up_scans import post, save, scan_of

TEXT = "=1+1 advil, “for me”\nand _x000D_"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("scan.parquet", scan_of(*(post(text=f"{TEXT} {n}", mention="advil") for n in range(60))))


def use_rate(medintake, sheet):
    medintake("report", "scan.parquet", "--validation", sheet, "--tables", "tables")
    (overall,) = csv.DictReader(Path("tables/overall.csv").read_text().splitlines())
    return float(overall["use_rate"])


def test_a_workbook_has_lists_and_instructions_and_is_read_back(medintake):
    medintake("sample", "scan.parquet", "--size", 40, "--output", "sheet.xlsx")
    workbook = openpyxl.load_workbook("sheet.xlsx")
    posts = workbook["Posts"]
    lists = {str(rule.sqref): rule.formula1 for rule in posts.data_validations.dataValidation}
    assert "taking,stopped" in lists["D2:D41"] and "non_intake" in lists["E2:E41"]
    assert posts["A2"].data_type == "s" and "Read the whole" in workbook["Instructions"]["A1"].value
    for row in range(2, 32):
        posts[f"D{row}"] = "taking" if row % 3 else "general"
    workbook.save("sheet.xlsx")
    assert use_rate(medintake, "sheet.xlsx") == pytest.approx(2 / 3)
    assert "may be filled in" in medintake(
        "sample", "scan.parquet", "--output", "sheet.xlsx", fails=True
    )


def test_a_csv_sheet_serves_validation_and_fine_tuning(medintake):
    medintake("sample", "scan.parquet", "--size", 40, "--output", "sheet.csv")
    with Path("sheet.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert "Read the whole" in rows[0][-1]
    for number, row in enumerate(rows):
        row[3] = "Taking" if number % 4 else "planned"
    with Path("filled.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *sorted(rows)])
    assert use_rate(medintake, "filled.csv") == pytest.approx(0.75)
    assert {
        (x.text.lstrip("'").rpartition(" ")[0], x.drug) for x in read_drug_labels("filled.csv")
    } == {(TEXT, "advil")}
