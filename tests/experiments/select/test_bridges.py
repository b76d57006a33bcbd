import numpy as np
import pandas as pd
import pytest

import featsift


@pytest.mark.parametrize("seed", [2092, 2096, 2101])
def test_a_model_that_has_seen_where_a_walk_ends_does_not_beat_chance(seed):
    """On these seeds, the level of the predictions gives away the way in which each block's target moves."""
    walks = pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 7)).cumsum(axis=0).round(2))
    found = featsift.select(walks.add_prefix("x"), "x6", 3, "lasso", jobs=1).to_dict()
    assert found["split"]["kind"] == "blocks" and not found["beats_chance"]
