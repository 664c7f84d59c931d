"""Arrays of pandas and xarray are paired by their labels, and a mask is never dropped."""
import numpy as np
import pytest

import lockstep as ls

pytestmark = pytest.mark.usefixtures("reference")


@ls.vectorize
def add(a, b):
    """With a name for which pandas would use its own operator."""
    return a - b


@ls.guvectorize(["(f8[:], f8[:], f8[:])"], "(n),(n)->(n)")
def difference(a, b, out):
    for i in range(len(a)):
        out[i] = a[i] - b[i]


def test_pandas_aligns_the_arguments_of_a_ufunc():
    pd = pytest.importorskip("pandas")
    s = pd.Series([1.0, 2, 4], list("abc"))
    for other in (s[::-1], s[1:], 1, s.to_numpy()[::-1]):
        pd.testing.assert_series_equal(add(s, other), np.subtract(s, other))
    pd.testing.assert_series_equal(difference(s, s[::-1]), s * 0)
    frame = pd.DataFrame({"x": s, "y": s * s})
    pd.testing.assert_frame_equal(add(frame, frame.iloc[::-1, ::-1]), frame * 0)
    with pytest.raises(TypeError, match="DataFrame with a Series"):
        add(frame, frame.iloc[0][::-1])
    missing = pd.Series([1, None], dtype="Int64")
    pd.testing.assert_series_equal(add(missing, 1), missing - 1)


def test_a_data_frame_of_mixed_types_keeps_its_rows_and_takes_a_mask():
    pd = pytest.importorskip("pandas")

    @ls.guvectorize(["(f8[:], f8[:])"], "(n)->(n)")
    def running_sum(row, out):
        for i in range(len(row)):
            out[i] = row[: i + 1].sum()

    frame = pd.DataFrame({"x": [1, 2], "y": [10.0, 20], "z": [5.0, 6]}, list("ab"))
    pd.testing.assert_frame_equal(running_sum(frame), frame.cumsum(axis=1))
    pd.testing.assert_frame_equal(running_sum(frame, axis=0), frame.cumsum().astype(float))
    pd.testing.assert_frame_equal(add(frame, 1, where=(frame > 5)[::-1]), (frame - 1.0).where(frame > 5, 0))


def test_xarray_aligns_the_arguments_of_a_ufunc():
    xr = pytest.importorskip("xarray")
    a = xr.DataArray(np.arange(4.0).reshape(2, 2), {"x": [1, 2], "y": [5, 6]}, ("x", "y"))
    for other in (a[::-1], a.T, a[:, 0]):
        xr.testing.assert_identical(add(a, other), np.subtract(a, other))
        with pytest.raises(ValueError, match="labels differ"):
            ls.evaluate("a - b", a=a, b=other)


def test_jobs_that_pair_by_position_refuse_other_labels():
    s = pytest.importorskip("pandas").Series([1.0, 2, 4])
    assert ls.evaluate("a * b", a=s, b=s + 1, reduce="sum") == 28
    for job in (lambda a, b: ls.evaluate("a - b", a=a, b=b), ls.stencil(lambda a, b: a[0] - b[0])):
        with pytest.raises(ValueError, match="labels differ"):
            job(s, s[::-1])


MASKED = np.ma.masked_greater([1.0, 3, 1e9], 5)


def test_resample_leaves_masked_values_out():
    assert ls.integrate("x", x=ls.resample(MASKED), samples=4096).estimate == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    "use",
    [
        lambda: ls.to_device(np.ones(3)) + MASKED,
        lambda: ls.to_device(np.ones(3)).copy_to_device(MASKED),
        lambda: add(np.ones(3), 1, out=MASKED.copy()),
        lambda: ls.vectorize(lambda i: MASKED[i])(2),
        lambda: ls.integrate("x * w[2]", x=(0, 1), w=MASKED),
        lambda: ls.life(np.ma.masked_equal([[1, 2]], 2)),
    ],
)
def test_a_masked_array_is_refused_elsewhere(use):
    with pytest.raises(TypeError, match="lose its mask"):
        use()
