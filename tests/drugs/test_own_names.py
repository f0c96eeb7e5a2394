import pytest

from hf_medintake import DrugFinder, MedIntakeError
from hf_medintake.drugs import read_names


def rxnorm_line(kind, text, source="RXNORM", suppressed="N"):
    return f"1|ENG||||||2|2|1||{source}|{kind}|1|{text}||{suppressed}|4096|\n"


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.txt", "Zorblax\r\n\r\nQuux-ol\r\n", {"zorblax": None, "quux ol": None}),
        (
            "a.csv",
            "Name,Generic\nZorblax,Zorbine\nquuxol,\n",
            {"zorblax": "zorbine", "quuxol": None},
        ),
        ("a.csv", "My list\n\nname,drug\nQuuxo\u0308l,a\n", {"quuxol": "a"}),
        ("a.csv", "name,generic\nZorblax,NA\n", {"zorblax": None}),
        ("a.csv", "Brand,Active ingredient\nZorblax,Zorbine\n", {"zorblax": "zorbine"}),
        ("a.csv", "drug\nZorblax\n", {"zorblax": None}),
    ],
)
def test_lists_and_tables(tmp_path, name, content, names):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    assert read_names(tmp_path / name) == names


def test_columns_that_are_not_used_are_named(tmp_path):
    (tmp_path / "a.csv").write_text("name,molecule\nZorblax,zorbine\n")
    with pytest.warns(UserWarning, match="'molecule'"):
        assert read_names(tmp_path / "a.csv") == {"zorblax": None}


def test_own_names_join_the_bundled_ones_and_win():
    names = {
        "Zorblax XR": "Codeine phosphate + Paracetamol",
        "нурофен": "ibuprofen",
        "white": None,
        "ozempic": "Ozempic",
        "advil": None,
    }
    posts = ["Zorblax-XR, Нурофен, Ozempic, advil", "we painted the kitchen white"]
    assert [[m[3:] for m in mentions] for mentions in DrugFinder(names=names).find(posts)] == [
        [
            ("acetaminophen/codeine", "opioid", "Zorblax XR"),
            ("ibuprofen", "NSAID", None),
            ("ozempic", "GLP-1 agonist", "Ozempic"),
            ("ibuprofen", "NSAID", "Advil"),
        ],
        [],
    ]


def test_rxnorm_gives_brands_their_ingredients_and_no_ordinary_words(tmp_path):
    lines = [
        rxnorm_line("IN", "zorbinate"),
        rxnorm_line("IN", "acetaminophen"),
        rxnorm_line("IN", "water"),
        rxnorm_line("BN", "Zorblaxin"),
        rxnorm_line("BN", "Today"),
        rxnorm_line("BN", "Oldbrandol", suppressed="O"),
        rxnorm_line("IN", "othersourceol", source="MTHSPL"),
        rxnorm_line("SBDC", "acetaminophen 325 MG / zorbinate sodium 0.5 MG/ML [Zorblaxin]"),
    ]
    (tmp_path / "RXNCONSO.RRF").write_text("".join(lines))
    post = "took zorblaxin with water today, oldbrandol, othersourceol"
    (mentions,) = DrugFinder(names=tmp_path / "RXNCONSO.RRF").find([post])
    assert [mention.drug for mention in mentions] == ["acetaminophen/zorbinate"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "no drug name"),
        ("a.csv", "x,y\n1,2\n", "no column 'name'"),
        ("a.txt", "zorblax,zorbine\n", "needs the header"),
        ("RXNREL.RRF", "1|2|3|\n", "RXNCONSO"),
    ],
)
def test_a_wrong_file_names_its_fault(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(MedIntakeError, match=cause):
        read_names(tmp_path / name)
