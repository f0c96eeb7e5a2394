import datasets
import pytest

from hf_medintake.data import LABELS, ReadOptions, read_labelled
from hf_medintake.errors import MedIntakeError


@pytest.fixture
def labelled(save):
    def labelled(values, known=None, names=None):
        path = save("a.csv", "text,label\n" + "".join(f"post,{v}\n" for v in values.split(",")))
        result = read_labelled(path, ReadOptions(label_names=names), known_labels=known)
        return result.labels, result.splits["all"]["label"].to_pylist()

    return labelled


@pytest.mark.parametrize(
    ("values", "known", "names", "labels", "ids"),
    [
        ("3,1,2", None, None, LABELS, [2, 0, 1]),
        ("3.0, 1,２,n/a", LABELS, None, LABELS, [2, 0, 1]),
        ("Non-Intake,INTAKE,possible intake", None, None, LABELS, [2, 0, 1]),
        ("3,1", LABELS[::-1], None, LABELS[::-1], [0, 2]),
        ("2,0,1", None, ",".join(LABELS), LABELS, [2, 0, 1]),
        ("2,1", None, "1=intake,2=possible_intake", LABELS, [1, 0]),
        ("y,n", None, "y=intake,n=non-intake", LABELS, [0, 2]),
        ("2,0,1", None, "0,1,2", ("0", "1", "2"), [2, 0, 1]),
        ("3,1,2", None, "1=low,2=mid,3=high", ("low", "mid", "high"), [2, 0, 1]),
        ("yes,No,no", LABELS, None, ("No", "yes"), [1, 0, 0]),
        ("no,Yes", ("yes", "no"), None, ("yes", "no"), [1, 0]),
        ("1,0", None, None, ("0", "1"), [1, 0]),
        ("1,0", ("no_adr", "adr"), None, ("no_adr", "adr"), [1, 0]),
        ("4,3,2,1", LABELS, None, ("1", "2", "3", "4"), [3, 2, 1, 0]),
    ],
)
def test_labels_are_understood(values, known, names, labels, ids, labelled):
    assert labelled(values, known, names) == (labels, ids)


@pytest.mark.parametrize(
    ("values", "names", "message"),
    [
        ("0,1,2", None, "`label_names="),
        ("1,2", None, "`label_names="),
        ("1,2,3,33", None, "unexpected labels '33'"),
        ("2,3,#DIV/0!", None, "unexpected labels '#DIV/0!'"),
        ("intake,possible_intake,non_intake,intkae", None, "unexpected labels 'intkae'"),
        ("1,2,3", ",".join(LABELS), "'3' are not among"),
        ("1", "a,,b", "`label_names=` takes"),
        ("n/a", None, "no row has both"),
    ],
)
def test_doubtful_labels_are_refused(values, names, message, labelled):
    with pytest.raises(MedIntakeError, match=message):
        labelled(values, LABELS, names)


@pytest.mark.parametrize("known", [("adr", "no_adr"), ("cat", "dog")])
def test_0_and_1_are_not_matched_by_position_alone(known, labelled):
    with pytest.raises(MedIntakeError, match="either way round"):
        labelled("1,0", known)
    assert labelled("1,0", known, f"0={known[1]},1={known[0]}") == (known, [0, 1])


def test_a_class_label_in_parquet_is_not_ambiguous(tmp_path):
    rows = datasets.Dataset.from_dict({"text": ["a", "b", "c"], "label": [0, 2, -1]})
    rows.cast_column("label", datasets.ClassLabel(names=LABELS[::-1])).to_parquet(
        tmp_path / "a.parquet"
    )
    result = read_labelled(tmp_path / "a.parquet")
    assert (result.splits["all"]["label"].to_pylist(), result.skipped) == ([2, 0], 1)


def test_rows_without_a_post_or_a_label_are_counted_and_other_columns_kept(save):
    first = save("a.csv", "Tweet ID,Tweet,Class,drug\n1,took one,1,advil\n2,,6,\n3,hm,,\n")
    second = save("b.jsonl", '{"id": 4, "text": "want one", "label": 3}')
    result = read_labelled([first, second])
    assert (result.labels, result.skipped, result.skipped_ids) == (LABELS, 2, {"2", "3"})
    assert result.splits["all"].select(["id", "text", "label", "drug"]).to_pylist() == [
        {"id": "1", "text": "took one", "label": 0, "drug": "advil"},
        {"id": "4", "text": "want one", "label": 2, "drug": None},
    ]


def test_predictions_are_not_taken_for_gold_labels(save):
    path = save("a.csv", "text,input_label,label\ntook one,3,intake\n")
    with pytest.raises(MedIntakeError, match="`label_column=`"):
        read_labelled(path)
    table = read_labelled(path, ReadOptions(label_column="input_label")).splits["all"]
    assert table["label"].to_pylist() == [2]


def test_a_file_without_labels_is_named(save):
    with pytest.raises(MedIntakeError, match=r"b.csv: no label column"):
        read_labelled([save("a.csv", "text,label\na,3\n"), save("b.csv", "text\nb\n")])
