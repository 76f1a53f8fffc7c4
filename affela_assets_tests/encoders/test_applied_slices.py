import numpy as np
import pytest

from affela_assets.core.errors import InputError
from affela_assets.encoders.shapes import DeepElaShape
from affela_assets.encoders.training.applied_slices import Slice, draw_slice, open_families
from affela_assets.encoders.training.recipes import DeepElaRecipe
from affela_assets.problems.applied import catalog


def test_every_open_family_is_drawn_from_and_no_sealed_one():
    assert {
        family.name for family, _ in open_families(1)
    } == catalog.families().keys() - catalog.SEALED
    assert all(family.name not in catalog.SEALED and size >= 7 for family, size in open_families(7))


@pytest.mark.parametrize(("seed", "dim"), [(0, 1), (1, 2), (2, 5), (3, 10)])
def test_a_slice_stays_in_its_familys_box_and_varies(seed, dim):
    cut = draw_slice(seed, dim)
    slack = 1e-12 * (cut.whole.upper - cut.whole.lower)
    for side in (-1, 1):
        corner = cut.centre.copy()
        corner[cut.free] += side * cut.reach
        assert (cut.whole.lower - slack <= corner).all() and (
            corner <= cut.whole.upper + slack
        ).all()
    X = np.random.default_rng(seed).uniform(cut.lower, cut.upper, (100, dim))
    assert np.isfinite(y := cut(X)).all() and y.std() > 0.01
    assert (draw_slice(seed, dim)(X) == y).all()


def test_only_the_free_variables_move_and_a_failure_takes_the_worst_value():
    def whole(X):
        return np.where(X[:, 1] > 2.5, np.nan, X @ [100, 1])

    cut = Slice("made up", whole, np.array([1.0, 2.0]), np.array([1]), np.array([1.0]), 2.0)
    assert list(cut([[-5], [0], [5]])) == [50.5, 51, 51]


def test_more_slots_than_any_family_has_variables_are_refused_before_training():
    with pytest.raises(InputError, match="no open applied family has 99 variables"):
        DeepElaRecipe(network=DeepElaShape(num_df=100), applied_share=0.5)
