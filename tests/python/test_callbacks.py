"""References and checkers that are Python functions."""

from functools import partial

import cldyno
import numpy as np
import pytest


@pytest.mark.parametrize(
    ("reference", "status"),
    [
        (lambda x, y, a: a * x + y, "ok"),
        (lambda a, y, x, unused=1: {"y": a * x + y}, "ok"),
        (lambda given: given["a"] * given["x"] + given["y"], "ok"),
        (lambda **given: 2 * given["x"] + given["y"], "ok"),
        (lambda x, y, /, a: a * x + y, "ok"),
        (lambda given: given["TWO"] * given["x"] + given["y"], "ok"),
        (lambda x, y, EIGHT: EIGHT / 4 * x + y, "ok"),
        (lambda x, y: x + y, "wrong"),
        (partial(lambda x, y, a: a * x + y, a=5), "wrong"),
    ],
)
def test_a_reference_gets_the_inputs_that_it_names(saxpy, reference, status):
    saxpy["defines"] = {"TWO": "2.0f", "EIGHT": "010"}
    assert cldyno.run(**saxpy, reference=reference, samples=1).status == status


def test_a_reference_may_work_in_place(saxpy, arrays):
    def reference(x, y):
        x *= 2
        y += x
        return y

    before = arrays.copy()
    assert cldyno.run(**saxpy, reference=reference, samples=1).status == "ok"
    np.testing.assert_array_equal(arrays, before)


def test_a_reference_is_called_once_for_each_problem(saxpy):
    calls = []

    def reference(x, y, a, n):
        calls.append((n, x.size))
        return a * x + y

    args = {"n": [64, 128], "x": "random(0,1):n", "y": "random(0,1):n", "a": 2}
    saxpy |= {"args": args, "global_size": "n"}
    report = cldyno.tune(**saxpy, local_size="W", defines={"W": [8, 16]}, reference=reference)
    assert [result.status for result in report] == ["ok"] * 4
    assert [winner.variables.n for winner in report.winners] == [64, 128]
    assert sorted(calls) == [(64, 64), (128, 128)]


def test_a_reference_follows_the_defines_that_it_names():
    source = "kernel void fill(global int* out) { out[get_global_id(0)] = min(K, 2); }"
    report = cldyno.compare(
        source=source,
        global_size=4,
        defines={"K": [1, 2, 3]},
        reference=lambda K: np.full(4, K, np.int32),
        samples=1,
    )
    assert {result.params.K: result.status for result in report} == {1: "ok", 2: "ok", 3: "wrong"}


@pytest.mark.parametrize(("factor", "status"), [(1, "ok"), (2, "wrong")])
def test_a_function_replaces_a_workloads_reference(factor, status):
    result = cldyno.run("vecadd", 64, reference=lambda a, b: factor * (a + b), samples=1)
    assert result.status == status


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (lambda x, z: x, "takes 'z'"),
        (np.sqrt, "wrap it"),
        (max, "wrap it"),
        (np.zeros(256), "as in expect="),
        (lambda x: np.ma.masked_less(x, 0.5), "masked elements"),
        (lambda x: None, "returns nothing"),
        (lambda x: {"x": x}, "the kernel writes y"),
        (lambda x: x[:5], "reference.y.npy"),
    ],
)
def test_a_mistake_in_a_reference_is_named(saxpy, reference, message):
    with pytest.raises(cldyno.Error, match=message):
        cldyno.run(**saxpy, reference=reference)


def asserting(outputs):
    assert outputs["y"].max() < 0, "too large"


@pytest.mark.parametrize(
    ("checker", "status", "message"),
    [
        (lambda i, o: np.allclose(o["y"], i["a"] * i["x"] + i["y"]), "ok", ""),
        (lambda outputs: None, "ok", ""),
        (lambda outputs, least=0: "x" not in outputs and least == 0, "ok", ""),
        (lambda outputs, inputs: "x" in inputs, "ok", ""),
        (lambda outputs: (outputs["y"] < 0).all(), "wrong", "rejects the outputs"),
        (lambda outputs: "not sorted", "wrong", "not sorted"),
        (asserting, "wrong", "too large"),
    ],
)
def test_a_checker_rules(saxpy, checker, status, message):
    result = cldyno.run(**saxpy, checker=checker, samples=1)
    assert result.status == status
    assert message in (result.message or "")


def test_a_checker_must_return_a_verdict(saxpy):
    with pytest.raises(cldyno.Error, match="returns a ndarray"):
        cldyno.run(**saxpy, checker=lambda outputs: outputs["y"] > 0)


@pytest.mark.parametrize("role", ["reference", "checker"])
def test_a_functions_own_exception_is_raised(saxpy, role):
    with pytest.raises(ZeroDivisionError):
        cldyno.run(**saxpy, **{role: lambda arrays: 1 / 0})


def test_vector_widths_share_a_reference_and_are_each_verified(arrays):
    source = """
    #define PASTE(a, b) a##b
    #define VECTOR(width) PASTE(float, width)
    kernel void twice(global VECTOR(W)* y) { y[get_global_id(0)] *= W == 4 ? 3 : 2; }
    """
    calls = []
    report = cldyno.tune(
        source=source,
        args={"y": arrays[0]},
        global_size="256 / W",
        defines={"W": [2, 4, 8]},
        reference=lambda y: calls.append(y.shape) or 2 * y,
    )
    assert {result.params.W: result.status for result in report} == {2: "ok", 4: "wrong", 8: "ok"}
    assert calls == [(256,), (256,)]  # the second, in float64, is for the wrong one


def test_a_search_does_not_resume_with_the_verdicts_of_another_function(saxpy):
    def search(*verdicts):
        left = list(verdicts)

        def checker(outputs):
            return left.pop(0) if len(left) > 1 else left[0]()

        return cldyno.tune(**saxpy, local_size="W", defines={"W": [8, 16, 32]}, checker=checker)

    with pytest.raises(ZeroDivisionError):
        search(False, lambda: 1 / 0)
    assert [result.status for result in search(lambda: True)] == ["ok"] * 3


CLAMPED = """kernel void k(global const float* x, global float* y) {
  y[get_global_id(0)] = fmax(x[get_global_id(0)], 0);
}"""


def test_a_reference_is_tried_on_input_sets_and_a_wrong_result_is_false():
    def run(x, reference):
        args = {"x": x, "y": "zeros:256"}
        return cldyno.run(
            source=CLAMPED, args=args, global_size=256, reference=reference, samples=1
        )

    wrong = run("random:256", lambda x: np.clip(x, 0, 6))
    assert not wrong
    assert "input set `large`" in wrong.message
    assert run("random(-1,1):256", lambda x: np.clip(x, 0, 6))

    def picky(x):
        assert abs(x).max() <= 1
        return np.clip(x, 0, 6)

    refused = run("random:256", picky)
    assert refused
    assert "large" in refused.inconclusive_sets


def test_a_function_gets_the_buffers_own_types_and_is_not_trusted_where_it_overflows():
    def run(body, a, reference):
        source = f"kernel void k(global const int* a, global int* o) {{ {body}; }}"
        source = source.replace("[i]", "[get_global_id(0)]")
        return cldyno.run(
            source=source, args={"a": a}, global_size=256, reference=reference, samples=1
        )

    assert run("o[i] = a[i] << 20 >> 20", "random", lambda a: a << 20 >> 20)
    assert run("o[i] = a[i]", "random", lambda a: (a + a) // 2)
    large = run("o[i] = a[i]", "random(0,2000000000)", lambda a: (a + a) // 2)
    assert large.status == "unverified"
    assert "overflows" in large.message
