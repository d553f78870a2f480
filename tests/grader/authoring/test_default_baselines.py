import json
import shutil
import struct
from contextlib import chdir
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import wavfile
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from grader import Challenge, Dataset, File, Seeds, metrics
from grader.authoring.attaching import lay_out
from grader.authoring.checks import CheckContext
from grader.authoring.checks.learning import baseline_learns
from grader.authoring.checks.pass_mark import fair_pass_mark
from grader.authoring.default_baselines import MODELS, DefaultBaseline, features
from grader.authoring.default_baselines.column_types import Columns
from grader.authoring.default_baselines.shown.files import read_aiff, small_pixels
from grader.authoring.default_baselines.shown.times import add_last_season
from grader.authoring.draft import prepare
from grader.predictions.kinds import kind_for
from grader.predictions.reader import read_predictions
from grader.registry import Registry

SEEDS = Seeds(b"baselines")
WORDS = ["lamp", "road", "dog", "hat", "cup", "tree", "blue", "NA", "007", "null"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def solved(tmp_path):
    """Return the draft of a default baseline, having seen that its notebook predicts the same."""

    def solved(dataset, metric, model="linear", time=None):
        classes = sorted(set(np.ravel(dataset.y_test).tolist())) if kind_for(metric).has_classes else None
        baseline = DefaultBaseline(model, metric, classes, time)
        draft = prepare(Challenge("task", lambda seeds: dataset, baseline, metric), SEEDS, Registry())
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        for name, content in draft.files.items():
            (folder / name).write_bytes(content)
        lay_out(draft.dataset, folder)
        with chdir(folder):
            exec(code_of(draft), {})
        written = read_predictions(File.on_disk(folder / "predictions.csv"), draft.schema)[0]
        if draft.scorer.kind.has_fractions:
            np.testing.assert_allclose(written, draft.baseline_predictions, rtol=1e-6, atol=1e-9)
        else:
            np.testing.assert_array_equal(written, draft.baseline_predictions)
        return draft

    return solved


def code_of(draft):
    cells = json.loads(draft.files["baseline.ipynb"])["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def said(draft, check=baseline_learns):
    return " ".join(
        f"{problem.message} {problem.hint}" for problem in check(CheckContext(draft, SEEDS, None, None))
    )


def split(columns, y, **options):
    return Dataset.split(pd.DataFrame(columns), y, SEEDS, test_share=0.3, **options)


def sentences(rng, y):
    return [" ".join([*rng.choice(WORDS, 5), ["picnic", "storm"][each]]) for each in y]


@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ("stump", DecisionTreeRegressor(max_depth=1, random_state=0)),
        ("linear", RidgeCV(alphas=np.logspace(-2, 4, 7))),
        ("forest", RandomForestRegressor(min_samples_leaf=3, random_state=0)),
    ],
)
def test_numbers_are_scaled_and_categories_spelt_out(model, estimator, rng, solved):
    numbers = np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200))
    towns = rng.choice([f"New Town {number}" for number in range(20)], 200)
    codes = [f"P{number:04}" for number in range(200)]
    data = split({"town": towns, "x": numbers, "code": codes}, np.nan_to_num(numbers) + rng.normal(size=200))
    scale = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    spell = OneHotEncoder(min_frequency=5, max_categories=30, handle_unknown="infrequent_if_exist")
    columns = make_column_transformer((scale, ["x"]), (spell, ["town", "code"]), sparse_threshold=0)
    expected = make_pipeline(columns, estimator).fit(data.X_train, data.y_train).predict(data.X_test)
    np.testing.assert_allclose(solved(data, metrics.rmse, model).baseline_predictions, expected, atol=1e-9)


DAYS = pd.date_range("2020-01-01", periods=100)


@pytest.mark.parametrize(
    ("cells", "holds"),
    [
        (DAYS.strftime("%Y-%m-%d"), {"c": "ISO8601"}),
        (DAYS.strftime("%d.%m.%Y"), {"c": "%d.%m.%Y"}),
        (DAYS.strftime("%d/%m/%Y"), {"c": "%d/%m/%Y"}),
        (DAYS.strftime("%m/%d/%Y %H:%M"), {"c": "%m/%d/%Y %H:%M"}),
        (DAYS.strftime("%Y-%m-%d %H:%M:%S UTC"), {"c": "%Y-%m-%d %H:%M:%S %Z"}),
        (["unknown", *DAYS.strftime("%B %d, %Y")], {"c": "%B %d, %Y"}),
        (DAYS.strftime("%B"), "categories"),
        ([f"0{1000 + number}" for number in range(100)], "categories"),
        ([f"1.2.{number}" for number in range(100)], "categories"),
        ([f"New Town{number % 40}" for number in range(400)], "categories"),
        ([f"Never ever married {number % 5}" for number in range(100)], "categories"),
        ([f"The room {number} was clean." for number in range(100)], "words"),
        ([f"这家{chr(0x4E00 + number)}店很好" for number in range(100)], "letters"),
        ([None] * 100, "categories"),
    ],
)
def test_what_a_column_of_text_holds(cells, holds):
    table = pd.DataFrame({"c": pd.Series(list(cells), dtype=object)})
    expected = Columns(dates=holds) if isinstance(holds, dict) else Columns(**{holds: ["c"]})
    assert Columns.of(Dataset(table, None, table, None)) == expected


@pytest.mark.parametrize("model", MODELS)
def test_the_telling_word_is_found(model, rng, solved):
    y = rng.integers(2, size=200)
    draft = solved(split({"text": sentences(rng, y)}, y), metrics.f1, model)
    assert draft.baseline == 1
    assert said(draft) == ""


def test_the_notebook_has_only_the_parts_that_the_task_needs(rng, solved):
    y = rng.integers(2, size=100)
    code = code_of(solved(split({"text": sentences(rng, y)}, y * 1.0), metrics.rmse))
    assert [line[4:].partition("(")[0] for line in code.splitlines() if line.startswith("def ")] == [
        "word_weights",
        "fit_and_predict",
    ]
    assert "grader" not in code


def test_rmsle_learns_on_logarithms_and_is_never_negative(rng, solved):
    x = rng.normal(size=300)
    draft = solved(split({"x": x}, np.expm1(1 + x).clip(0)), metrics.rmsle)
    assert draft.baseline_predictions.min() == 0
    assert draft.baseline < 0.2


def test_the_calendar_is_learnt(rng, solved):
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=600), unit="s")
    y = 5.0 * (times.day_of_week >= 5) + 3.0 * (times.hour < 6) + 2.0 * (times.month == 12)
    assert solved(split({"when": times.astype(str)}, y), metrics.rmse).baseline < 0.1


@pytest.mark.parametrize(
    ("times", "season"),
    [
        (pd.date_range("2021-03-01", periods=140).strftime("%d.%m.%Y"), 7),
        (pd.date_range("2021-03-01", periods=140, freq="h").astype(str), 24),
        (pd.date_range("2001-01-01", periods=140, freq="ME").astype(str), 12),
        (range(140), 4),
    ],
)
def test_several_series_are_continued_from_their_last_season(times, season, rng, solved):
    step, shop, item = np.indices((140, 3, 2)).reshape(3, -1)
    y = (
        rng.normal(0, 10, (season, 3, 2))[step % season, shop, item]
        + step / 20
        + rng.normal(0, 0.3, len(step))
    )
    columns = {"visits": rng.integers(8, size=len(y)), "shop": shop, "item": np.array(["a", "b"])[item]}
    data = split(columns | {"t": np.array(list(times))[step]}, y, times=step)
    draft = solved(data, metrics.rmse, time="t")
    (settings,) = (s.settings for s in draft.challenge.reference.steps if s.function is add_last_season)
    assert settings["season"] == season
    assert sorted(settings["series"]) == ["item", "shop"]
    assert draft.baseline < 0.25 * np.std(y)


def test_no_row_looks_back_less_far_than_the_test_rows_must():
    table, y = pd.DataFrame({"t": range(12)}), np.arange(8) * 10.0
    train, test = add_last_season(table[:8], y, table[8:], "t", [], 1, 2)
    assert test["last season 0"].tolist() == [60, 70, 60, 70]
    assert train["last season 0"].tolist() == [35, 35, 35, 35, 20, 30, 20, 30]


def test_ids_that_are_dates_are_inputs(solved):
    y = 5.0 * (DAYS.day_of_week == 2) + np.arange(100) / 10
    data = split({"day": DAYS.astype(str)}, y, times=DAYS, id_column="day")
    assert solved(data, metrics.rmse).baseline < 0.5


def test_of_a_large_table_a_sample_is_learnt_in_sparse_form(rng, solved, monkeypatch):
    monkeypatch.setattr(features, "MAX_ROWS", 100)
    monkeypatch.setattr(features, "MAX_DENSE_ZEROS", 100)
    kind = rng.integers(4, size=400)
    draft = solved(split({"kind": np.array(list("abcd"))[kind]}, np.exp(kind)), metrics.rmsle)
    assert "some_rows(X_train, log_y, count=100)" in code_of(draft)
    assert "= sparse_side_by_side(" in code_of(draft)
    assert draft.baseline < 0.01


@pytest.mark.parametrize("metric", [metrics.f1_micro, metrics.accuracy])
def test_each_yes_no_label_is_learnt_even_beside_one_that_never_occurs(metric, rng, solved):
    X = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    y = np.column_stack([X > 0, np.zeros(300)]).astype(int)
    data = Dataset(X[:200], y[:200], X[200:], y[200:], "p", targets=("p", "q", "r"))
    assert solved(data, metric).baseline > 0.9


def test_lists_are_of_the_most_popular_items(solved):
    y = np.array(["b 007", "c 007", "007 b", "d"] * 10, object)
    draft = solved(split({"user": range(40)}, y), metrics.map_at(2))
    assert set(draft.baseline_predictions) == {"7 b"}


def test_free_text_is_the_commonest_answer_or_the_input(solved):
    pairs = [("NA", "n a"), ("007", "bond"), ("007", "seven"), ("007", "seven"), ("null", ""), ("7", "x")] * 3
    train = pd.DataFrame({"place": range(18), "before": [before for before, _ in pairs]})
    test = pd.DataFrame({"place": range(6), "before": ["NA", "007", "null", "nan", 'a, "b"\nc', "0.10"]})
    data = Dataset(
        train, np.array([after for _, after in pairs], object), test, np.array(list("abcdef"), object)
    )
    predictions = solved(data, metrics.exact_match).baseline_predictions
    assert predictions.tolist() == ["n a", "seven", "", "nan", 'a, "b"\nc', "0.10"]


def aiff(samples, rate=8000, width=2, form=b""):
    """Return an AIFF file of whole-numbered samples (frames, channels)."""
    order = "little" if form == b"sowt" else "big"
    sound = b"".join(int(each).to_bytes(width, order, signed=True) for each in samples.ravel())
    power = rate.bit_length() - 1
    common = struct.pack(">HIHHQ", *samples.shape[::-1], 8 * width, 16383 + power, rate << 63 - power) + form
    chunks = (b"NAME", b"odd"), (b"COMM", common), (b"SSND", bytes(8) + sound)
    body = b"".join(name + struct.pack(">I", len(c)) + c + bytes(len(c) % 2) for name, c in chunks)
    return b"FORM" + struct.pack(">I", len(body) + 4) + (b"AIFC" if form else b"AIFF") + body


@pytest.mark.parametrize(("width", "form"), [(1, b""), (2, b""), (3, b"NONE"), (2, b"sowt"), (4, b"")])
def test_aiff_samples_are_read_exactly(width, form, rng):
    top = 2 ** (8 * width - 1)
    samples = np.vstack([[-top, top - 1], rng.integers(-top, top, (50, 2))])
    rate, read = read_aiff(aiff(samples, 44100, width, form))
    assert rate == 44100
    assert (read * top).tolist() == samples.tolist()


def saved(write):
    write(stream := BytesIO())
    return stream.getvalue()


def picture(rng, row, label):
    pixels = rng.integers(100, size=(10 + row % 7, 14), dtype=np.uint8)
    pixels[:, :7] += 100 * np.uint8(label)
    image = Image.fromarray(pixels).convert(["L", "RGB", "RGBA", "P", "LA"][row % 5])
    return ".png", saved(lambda stream: image.save(stream, "png"))


def sound(rng, row, label):
    rate = [8000, 16000][row % 2]
    tone = np.sin(2 * np.pi * [400, 1500][label] * np.arange(300 + 20 * row) / rate)
    samples = (100 * tone + rng.normal(0, 5, len(tone))).astype(int)
    if row % 3 == 0:
        return ".aiff", aiff(256 * np.column_stack([samples, samples]), rate)
    samples = (samples + 128).astype(np.uint8) if row % 3 == 1 else (samples / 128).astype(np.float32)
    return ".WAV", saved(lambda stream: wavfile.write(stream, rate, samples))


def text(rng, row, label):
    return ".txt", f"café {sentences(rng, [label])[0]}".encode(["utf-8", "cp1252"][row % 2])


def with_files(rng, make, y):
    files = {
        f"{row}{suffix}": content for row, each in enumerate(y) for suffix, content in [make(rng, row, each)]
    }
    return split({"file": list(files)}, y, files=files, file_column="file")


@pytest.mark.parametrize("make", [picture, sound, text])
def test_files_are_learnt_from_in_every_form(make, rng, solved):
    assert solved(with_files(rng, make, rng.integers(2, size=90)), metrics.accuracy).baseline == 1


def test_a_broken_file_does_not_stop_the_baseline(rng, solved):
    def make(rng, row, label):
        return picture(rng, row, label) if row % 30 else (".png", rng.bytes(50))

    assert solved(with_files(rng, make, rng.integers(2, size=90)), metrics.roc_auc).baseline > 0.95


def test_grey_of_sixteen_bits_is_not_cut_off(tmp_path):
    Image.fromarray(np.array([[300, 40_000], [0, 1]], np.uint16)).save(tmp_path / "scan.png")
    assert small_pixels(tmp_path / "scan.png", 2, colour=False).tolist() == [300, 40_000, 0, 1]


def test_files_of_an_unknown_form_are_named_as_the_cause(rng, solved):
    data = with_files(
        rng, lambda rng, row, label: (".mp3", bytes(9) + rng.bytes(9)), rng.integers(2, size=90)
    )
    assert "cannot read the rows' files (.mp3)" in said(solved(data, metrics.accuracy))


def test_a_column_of_codes_is_named_as_the_cause(rng, solved):
    data = split({"order": [f"A{number}" for number in range(200)]}, rng.integers(2, size=200))
    assert "a rare or a new value in 'order'" in said(solved(data, metrics.roc_auc))


def test_noise_is_named_as_the_cause(rng, solved):
    data = split({"x": rng.normal(size=200)}, rng.integers(2, size=200))
    assert "finds no pattern" in said(solved(data, metrics.accuracy))


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.roc_auc, metrics.log_loss, metrics.rmse])
@pytest.mark.parametrize("has_training", [True, False])
def test_no_guess_passes_where_there_are_only_ids(metric, has_training, rng, solved):
    ids, y = pd.DataFrame({"id": [f"r{number}" for number in range(400)]}), (rng.random(400) < 0.7) * 1
    train = (ids[:200], y[:200]) if has_training else (None, None)
    draft = solved(Dataset(*train, ids[200:], y[200:], id_column="id"), metric)
    assert ("has only ids" if has_training else "no training table") in said(draft)
    assert said(draft, fair_pass_mark) == ""


def test_a_new_input_gets_the_commonest_answer_where_copying_does_worse(solved):
    asked = [f"question {number if number % 2 else number % 3}" for number in range(100)]
    y = np.array(["yes" if number % 2 or number % 3 else "no" for number in range(100)], object)
    assert solved(split({"asked": asked}, y), metrics.levenshtein).baseline == 0


def test_a_refusal_names_the_cause(rng, solved):
    data = split({"order": [f"A{number}" for number in range(200)]}, rng.integers(2, size=200))
    (refusal,) = fair_pass_mark(CheckContext(solved(data, metrics.roc_auc), SEEDS, None, None))
    assert refusal.hint.startswith("Most test rows have a rare or a new value in 'order'.")


def test_a_notebook_without_its_files_stops(rng, solved, tmp_path):
    draft = solved(with_files(rng, picture, rng.integers(2, size=30)), metrics.accuracy)
    shutil.rmtree(tmp_path / "0" / "files")
    with chdir(tmp_path / "0"), pytest.raises(FileNotFoundError):
        exec(code_of(draft), {})


def test_the_notebook_reads_and_writes_any_text(solved):
    texts = ["NA", "null", "007", "1e5", "a\rb", "a\r\nb", "a\n\nb", '"', "#", "a,b", "True", "\\", "é", "=1"]
    table, y = pd.DataFrame({"given": texts}), np.array(texts, object)
    assert solved(Dataset(table[::2], y[::2], table, y), metrics.exact_match).baseline == 1


def test_a_class_may_be_named_like_an_input(rng, solved):
    amounts = pd.DataFrame(rng.random((90, 3)), columns=["iron", "tin", "zinc"])
    data = split(amounts[["iron", "tin"]], amounts.idxmax(axis=1).to_numpy(object))
    assert solved(data, metrics.log_loss).baseline < np.log(3)


def test_a_date_that_stands_for_never_is_read(solved):
    ends = np.where(np.arange(100) % 2, DAYS.astype(str), "9999-12-31")
    assert solved(split({"ends": ends}, np.arange(100) % 2), metrics.accuracy).baseline == 1
