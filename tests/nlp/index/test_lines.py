import numpy as np
import pytest

from nlp.index import lines


def test_lines_are_found_by_number_and_a_cut_file_is_refused(tmp_path):
    (file := tmp_path / "entries").write_bytes(b"one\nthree\n")
    np.save(starts := tmp_path / "starts.npy", [0, 4, 10])
    found = lines.Lines(file, starts)
    assert (found[1], found[0]) == (b"three\n", b"one\n")
    (cut := tmp_path / "cut").write_bytes(b"one\n")
    with pytest.raises(ValueError, match="cut short"):
        lines.Lines(cut, starts)
