"""The scikit-learn transformer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from affela_assets import ela
from affela_assets.compat.scikit_learn import ElaTransformer
from affela_assets_tests.features.samples import rugged

X, Y = rugged(60, 2)


def test_every_form_of_a_batch_gives_what_ela_gives():
    pairs = [(X, Y), rugged(80, 3), (X, -Y)]
    expected = pd.DataFrame([ela(*pair, "pflacco", scaling="rank") for pair in pairs])
    transformer = ElaTransformer("pflacco", scaling="rank").set_output(transform="pandas")
    tables = [pd.DataFrame(np.column_stack(pair)) for pair in pairs]
    for batch in (pairs, tables, iter(pairs), pd.Series(pairs)):
        pd.testing.assert_frame_equal(transformer.transform(batch), expected)
    shared = expected.to_numpy()[::2]
    np.testing.assert_array_equal(transformer.transform(np.array(tables[::2])), shared)
    np.testing.assert_array_equal(transformer.set_params(design=X).transform([Y, -Y]), shared)


def test_it_is_tuned_inside_a_pipeline():
    samples = [rugged(60, 2, seed) for seed in range(12)]
    smooth = np.arange(12) % 2
    batch = [(X, (X**2).sum(axis=1) if s else y) for (X, y), s in zip(samples, smooth, strict=True)]
    steps = (
        ElaTransformer(scaling="rank", lower=-5, upper=5, blocks=1),
        SimpleImputer(),
        DecisionTreeClassifier(random_state=0),
    )
    grid = {"elatransformer__groups": ["basic", "ela_meta"]}
    search = GridSearchCV(make_pipeline(*steps), grid, cv=2).fit(batch, smooth)
    assert search.best_params_ == {"elatransformer__groups": "ela_meta"}
    assert search.predict(batch).tolist() == smooth.tolist()


@pytest.mark.parametrize(
    ("batch", "message"),
    [([Y], "sample 0: must be a pair"), ([(X, Y), (X, Y[1:])], "sample 1: y must")],
)
def test_a_bad_sample_is_named(batch, message):
    with pytest.raises(ValueError, match=message):
        ElaTransformer().fit_transform(batch)
