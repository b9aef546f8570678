import gc
import pickle
import weakref

from leagues import simulate_league
from polars.testing import assert_frame_equal

import truetalent as tt

LINES = simulate_league(0, 60)[0]


def test_tables_are_isolated_from_the_caller():
    dataset = tt.load_dataset(LINES)
    table = dataset.get_table("batting")
    table[0, "h"] = 0
    table.drop_in_place("hr")
    assert_frame_equal(*(tt.load_stats(data=data).to_polars() for data in (dataset, LINES)))


def test_used_dataset_is_pickled_and_released():
    dataset = tt.load_dataset(LINES)
    result = tt.get_player_summary("Batter 1", data=dataset)
    copy = pickle.loads(pickle.dumps(dataset))
    assert_frame_equal(tt.get_player_summary("Batter 1", data=copy).to_polars(), result.to_polars())
    reference = weakref.ref(dataset)
    del dataset
    gc.collect()
    assert reference() is None
