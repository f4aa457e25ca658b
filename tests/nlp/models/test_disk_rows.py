import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nlp.models.disk_rows import DiskRows

TABLE = np.random.default_rng(0).integers(-127, 127, (300, 5), np.int8)


@given(st.lists(st.integers(0, 299), min_size=1), st.sampled_from([0, 1, 100, 300]))
def test_rows_are_those_of_the_table_however_many_are_kept(tmp_path_factory, rows, kept):
    (path := tmp_path_factory.mktemp("rows") / "table").write_bytes(b"header" + TABLE.tobytes())
    ids = np.array([rows, rows[::-1]])
    assert np.array_equal(DiskRows(path, len(b"header"), 5, kept).take(ids), TABLE[ids])
