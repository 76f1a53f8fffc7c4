"""One sample, saved in the many ways that people save it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from affela_assets import affine, ela
from affela_assets.core.errors import InputError
from affela_assets.formats import sheets
from affela_assets.formats.samples import SampleColumns, samples_in
from affela_assets.problems.sampling import design

X = design("lhs", 150, 3, 1) * 10 - 5
Y = affine(1, 8, dim=3)(X)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y)
CLEAN = FRAME.to_csv(index=False)
R_NAMES = FRAME.set_axis([str(i + 1) for i in range(150)])

TEXTS = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no header": FRAME.to_csv(index=False, header=False),
    "title": "Results, run 3\n\n" + CLEAN,
    "padded title": "Results,,,\n,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n", 9) + ",,,\n",
    "pandas index": FRAME.to_csv(),
    "shuffled index": FRAME.set_axis(np.random.default_rng(0).permutation(150)).to_csv(),
    "index, no header": FRAME.to_csv(header=False),
    "write.csv": R_NAMES.to_csv(quoting=2),
    "write.table": R_NAMES.to_csv(sep=" ", quoting=2, index_label=False),
    "write.table, spaces at the ends": R_NAMES.to_csv(sep=" ", index_label=False).replace(
        "\n", " \n"
    ),
    "remarks after the first row": FRAME.assign(note=["", *["fine"] * 149]).to_csv(index=False),
    "capital Y first": FRAME[["y", "a", "b", "c"]].rename(columns=str.upper).to_csv(index=False),
    "last column": FRAME.rename(columns={"y": "cost"}).to_csv(index=False),
    "failed evaluations": CLEAN + "1,2,3,\n1,2,4,NaN\n1,2,5,inf\n",
}


def read(path, **choices):
    return samples_in(sheets.read_sheet(path), SampleColumns(**choices))


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "sample.csv").write_text(CLEAN)
    return path


@pytest.mark.parametrize("variant", TEXTS)
def test_text_gives_the_clean_files_sample(file, variant):
    file.write_bytes(TEXTS[variant].encode())
    [sample], notes = read(file)
    assert np.array_equal(sample.X, X) and np.array_equal(sample.y, Y)
    assert any("left out 3 rows" in note for note in notes) == (variant == "failed evaluations")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_other_formats_with_an_index(tmp_path, suffix):
    path, frame = tmp_path / f"s.{suffix}", FRAME.set_axis(np.arange(150)[::-1] ** 2)
    frame.to_excel(path, startrow=2) if suffix == "xlsx" else frame.to_parquet(path)
    [sample], _ = read(path)
    np.testing.assert_allclose(np.column_stack([sample.X, sample.y]), FRAME, rtol=1e-15)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("a,y\n1,2\n2,oops\n3,4\n4,5\n", "line 3, y: 'oops' is not a number"),
        ("a,b,y\n1.5,2,3\n,3,4\n2.5,1,1\n", "line 3: a is missing"),
        ("a,y,Y\n1.5,2,3\n2.5,3,4\n".replace(",y,", ", Y ,"), "2 columns are named"),
        ("a;y\n1.500;2\n2.250;3\n", "decimal mark or a thousands mark"),
        ("7,0.5,1.5\n3,0.1,2.5\n9,0.7,3.5\n", "may be an index or a coordinate"),
        ("a,y\n(1.5),2\n2.5,3\n3.5,4\n4.5,5\n", "if line 2 is data, '.1.5.' is not a number"),
        ("value,params_a,state\n1.5,2.5,FAIL\n", "no trial has the state COMPLETE"),
        ('a,y\n1.5,2\n2.5,3\n"3.5,4\n4.5,5\n', "a quote is left open after line 3"),
        ("id,a,y\n,1.5,2\np,2.5,3\nq,3.5,4\n", "lines 1 and 2 both look like the header"),
        ("x1,x2\n0.5,1.5\n0.1,2.5\n", "choose the objective"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        read(file)


def test_a_pickle_and_a_file_past_the_limit_are_refused(file, monkeypatch):
    file.with_suffix(".pkl").write_bytes(pickle.dumps(FRAME))
    with pytest.raises(InputError, match="not read"):
        read(file.with_suffix(".pkl"))
    monkeypatch.setattr(sheets, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        read(file)


def test_the_command_gives_elas_features_and_the_learned_ones(file, affela):
    said = affela("features", file, "--dialect", "pflacco", "--format", "json")
    found = json.loads(said.out)
    expected = {name: None if np.isnan(v) else v for name, v in ela(X, Y, "pflacco").items()}
    assert expected.items() <= found.items()
    assert found["deep_ela.e00"] is not None and found["transopt.e99"] is not None
    assert "coordinates: a, b, c; objective: y, minimised" in said.err


def test_flags_choose_the_objective_its_sense_the_bounds_and_the_id(file, affela):
    halves = FRAME.assign(gain=-Y, run=["p", "q"] * 75).drop(columns="y")
    halves[["gain", "a", "run", "b", "c"]].to_csv(file, index=False)
    flags = "--objective gain --maximize --id run --lower -5 --upper 5,5,6 --no-learned"
    found = json.loads(affela("features", file, *flags.split(), "--format", "json").out)
    expected = ela(X[1::2], Y[1::2], lower=-5, upper=[5, 5, 6])
    assert found["q"] == {name: None if np.isnan(v) else v for name, v in expected.items()}
    assert (
        "outside the bounds" in affela("features", file, *flags.split(), "--upper", 1, code=1).err
    )


TRIALS = pd.DataFrame(
    {
        "number": range(150),
        "value": Y,
        "datetime_start": "2025-03-01 10:00:00.123456",
        "duration": [f"0 days 00:00:0{i % 7}.5" for i in range(150)],
        **{f"params_{name}": FRAME[name] for name in "abc"},
        "user_attrs_memory": np.arange(150) % 9 + 0.5,
        "state": "COMPLETE",
    }
)


@pytest.mark.parametrize(
    "columns", [list(TRIALS), ["number", "value", "params_a", "params_b", "params_c"]]
)
def test_optunas_trials_in_any_order(file, columns):
    TRIALS[columns].sort_values("value").to_csv(file, index=False)
    [sample], notes = read(file)
    assert np.array_equal(sample.X, X[Y.argsort()]) and np.array_equal(sample.y, np.sort(Y))
    assert "Optuna" in notes[-1] and "not used: number" in notes[-1]


def test_only_complete_trials_count(file):
    trials = TRIALS.assign(system_attrs_fail_reason=None)
    trials.loc[[0, 140], ["state", "value", "system_attrs_fail_reason"]] = "FAIL", np.nan, "oom"
    trials.loc[7, "state"] = "PRUNED"
    trials.to_csv(file)
    [sample], notes = read(file)
    assert np.array_equal(sample.y, np.delete(Y, [0, 7, 140]))
    assert "left out 3 of 150 trials, whose state is FAIL or PRUNED" in notes[0]


@pytest.mark.parametrize(
    ("frame", "message", "choice"),
    [
        (FRAME.set_axis(["x", "y", "z", "f"], axis=1), "may be y or f", {"objective": "f"}),
        (FRAME.set_axis(["x", "y", "z", "T"], axis=1), "may be y or T", {"objective": "4"}),
        (
            FRAME[["y", "a", "b", "c"]].rename(columns={"y": "loss"}),
            "may be loss or c",
            {"objective": "loss"},
        ),
        (
            FRAME.set_axis(["x1", "x2", "x3", "y"], axis=1).assign(seconds=Y**2),
            "seconds may or may not be a coordinate",
            {"drop": ["seconds"]},
        ),
        (
            FRAME.assign(job=np.random.default_rng(0).permutation(160)[:150]),
            "job may be an index",
            {"coordinates": ["a", "b", "c"]},
        ),
        (
            TRIALS.rename(columns={"value": "values_0", "user_attrs_memory": "values_1"}),
            "may be values_0 or values_1",
            {"objective": "values_0"},
        ),
        (
            pd.concat([FRAME, FRAME.sum().to_frame("Total").T]).rename(str).reset_index(),
            "line 152: the row 'Total' may be a summary",
            {"skip": ["total"]},
        ),
    ],
)
def test_two_readings_are_refused_until_the_user_chooses(file, frame, message, choice):
    frame.to_csv(file, index=False)
    with pytest.raises(InputError, match=message):
        read(file)
    [sample], _ = read(file, **choice)
    assert np.array_equal(sample.X, X) and np.array_equal(sample.y, Y)


@pytest.mark.parametrize(
    "names", ["x y", "a b c d e f y", "trial x y", "width height cost", "cost weight y"]
)
def test_names_with_one_reading(file, names):
    frame = pd.DataFrame(np.random.default_rng(0).random((9, len(names := names.split()))))
    frame = frame.set_axis(names, axis=1)
    (frame.assign(trial=range(9)) if "trial" in names else frame).to_csv(file, index=False)
    [sample], _ = read(file)
    assert np.array_equal(np.c_[sample.X, sample.y], frame.drop(columns="trial", errors="ignore"))
