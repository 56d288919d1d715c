"""Arrays and values on their way to a kernel and back."""

import tempfile
from pathlib import Path

import cldyno
import numpy as np
import pytest

COPY = """
kernel void copy(global const {0}* in, global {0}* out) {{
  out[get_global_id(0)] = in[get_global_id(0)];
}}
"""
GRID = np.arange(48, dtype=np.float32).reshape(6, 8)


def copied(array, element="float"):
    args = {"in": array, "out": np.zeros_like(array)}
    result = cldyno.run(source=COPY.format(element), args=args, global_size=array.size, samples=1)
    return result.outputs["out"]


def test_arrays_need_no_memfd_create_in_python(monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    assert np.array_equal(copied(GRID), GRID)


def test_the_outputs_are_arrays_and_the_inputs_are_unchanged(saxpy, arrays):
    x, y = arrays.copy()
    result = cldyno.run(**saxpy, expect={"y": 2 * x + y})
    assert result.status == "ok"
    assert result.seconds.kernel > 0
    np.testing.assert_allclose(result.outputs["y"], 2 * x + y, rtol=1e-6)
    result.outputs["y"][:] = 0
    np.testing.assert_array_equal(arrays, [x, y])
    with pytest.raises(KeyError, match="which are y"):
        result.outputs["x"]


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[::-2, 1::3],
        GRID.astype(">f4"),
        GRID.astype(np.float64),
        GRID.reshape(2, 3, 2, 2, 2),
        GRID.reshape(1, 48, 1),
        np.broadcast_to(GRID[0], (3, 8)),
    ],
)
def test_any_layout_comes_back_in_its_shape(array):
    np.testing.assert_array_equal(copied(array), array.astype(np.float32), strict=True)


def test_the_kernel_sees_c_order():
    args = {"in": GRID.T, "out": "zeros:48"}
    result = cldyno.run(source=COPY.format("float"), args=args, global_size=48, samples=1)
    np.testing.assert_array_equal(result.outputs["out"], GRID.T.ravel())


@pytest.mark.parametrize(
    ("element", "array"),
    [
        ("float2", (GRID + 1j * GRID[::-1]).astype(np.complex64)),
        ("ulong", np.array([2**64 - 1, 2**53 + 1], np.uint64)),
        ("uchar", np.array([0, 200, 255], np.uint8)),
    ],
)
def test_a_type_comes_back_as_it_was_given(element, array):
    np.testing.assert_array_equal(copied(array, element), array, strict=True)


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("order", [["tag", "mass", "at"], ["at", "tag", "mass"]])
def test_records_are_matched_by_field(align, order):
    source = """
    typedef struct { uchar tag; float mass; float at[2]; } Body;
    kernel void grow(global Body* bodies) { bodies[get_global_id(0)].mass += 1; }
    """
    dtype = np.dtype([("tag", "u1"), ("mass", "f4"), ("at", "f4", 2)], align=align)
    bodies = np.zeros((4, 4), dtype)[::2][order]
    bodies["tag"], bodies["mass"], bodies["at"] = 7, np.arange(8).reshape(2, 4), (1, 2)
    grown = bodies.copy()
    grown["mass"] += 1
    result = cldyno.run(
        source=source, args={"bodies": bodies}, global_size=8, expect={"bodies": grown}, samples=1
    )
    assert result.status == "ok"
    np.testing.assert_array_equal(result.outputs["bodies"], grown, strict=True)


def test_values_arrive_exactly():
    source = """
    typedef struct { int id; float mass; } Body;
    kernel void show(global float* out, float a, float b, int flag, float2 v, Body s, Body r,
                     global const float* none, global const float* file) {
      out[0] = a; out[1] = b; out[2] = flag; out[3] = v.y; out[4] = s.mass; out[5] = r.id;
      out[6] = none == 0; out[7] = file[1]; out[8] = BARE + NEGATIVE;
    }
    """
    np.save("a file.npy", np.float32([0, 9]))
    record = np.array([(5, 1)], [("id", "i4"), ("mass", "f4")])[0]
    third = np.float32(1) / 3
    args = {"out": "zeros:9", "a": third, "b": -1e-30, "flag": True, "v": (1, np.array(2.5))}
    args |= {"s": {"id": 1, "mass": 1.5}, "r": record, "none": None, "file": Path("a file.npy")}
    defines = {"BARE": None, "NEGATIVE": -3}
    result = cldyno.run(source=source, args=args, defines=defines, global_size=1, samples=1)
    wanted = np.float32([third, -1e-30, 1, 2.5, 1.5, 5, 1, 9, -2])
    np.testing.assert_array_equal(result.outputs["out"], wanted)


def test_an_image_is_an_array():
    source = """
    kernel void flip(read_only image2d_t in, write_only image2d_t out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, at, read_imagef(in, (int2)(7 - at.x, at.y)));
    }
    """
    image = np.random.default_rng(1).random((6, 8, 4), dtype=np.float32)
    result = cldyno.run(source=source, args={"in": image}, global_size=(8, 6), samples=1)
    np.testing.assert_array_equal(result.outputs["out"], image[:, ::-1])


def test_arrays_stay_off_the_disk_and_nothing_is_left(saxpy, tmp_path, monkeypatch):
    folder = tmp_path / ("a long name " * 12)
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    descriptors = len(list(Path("/proc/self/fd").iterdir()))

    def nothing_is_stored(outputs):
        return not any(path.is_file() and not path.is_symlink() for path in folder.rglob("*"))

    result = cldyno.run(**saxpy, checker=nothing_is_stored, keep_outputs=False, samples=1)
    assert (result.status, result.outputs) == ("ok", {})
    assert not list(folder.iterdir())
    kept = cldyno.run(**saxpy, samples=1).outputs["y"]
    assert kept.size == 256
    assert len(list(Path("/proc/self/fd").iterdir())) == descriptors


@pytest.mark.parametrize("options", [{}, {"queue": "out-of-order", "chunks": 3}])
def test_a_large_output_arrives_in_order(options):
    result = cldyno.run(
        "modulate", 4100, 2050, samples=1, device="cpu", save={"dst": "o.npy"}, **options
    )
    np.testing.assert_array_equal(result.outputs["dst"], np.load("o.npy"), strict=True)


def test_a_padded_output_comes_without_its_halo():
    result = cldyno.run("iso3dfd", 20, 18, 16, 2, device="openmp", samples=1)
    assert {array.shape for array in result.outputs.values()} == {(16, 18, 20)}
