"""The wave stencil in Devito, PyTorch and JAX. Each is checked and tuned before it is timed."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from .common.packages import load
from .common.timing import take_turns, timed

RADIUS = 8
WEIGHTS = [-1077749 / 352800, 16 / 9, -14 / 45, 112 / 1485, -7 / 396]
WEIGHTS += [112 / 32175, -2 / 3861, 16 / 315315, -1 / 411840]
INTERIOR = (slice(RADIUS, -RADIUS),) * 3
# A Steps function runs the given number of steps, and waits for them.
Steps = Callable[[int], object]
# A peer takes the inputs. Its function has the name of its package.
Peer = Callable[[list[Any]], Steps]


def updated(older: Any, field: Any, vel: Any) -> Any:
    """Returns the interior after a step, for any library whose arrays slice as NumPy's do."""

    def shifted(axis: int, by: int) -> Any:
        window = list(INTERIOR)
        window[axis] = slice(RADIUS + by, field.shape[axis] - RADIUS + by)
        return field[tuple(window)]

    total = 3 * WEIGHTS[0] * field[INTERIOR]
    for r in range(1, RADIUS + 1):
        total = total + WEIGHTS[r] * sum(shifted(a, by) for a in range(3) for by in (r, -r))
    return 2 * field[INTERIOR] - older[INTERIOR] + vel[INTERIOR] * total


def inputs(n: int) -> list[Any]:
    """Returns the older field, the newer one and (velocity dt / h)^2, each with its halo."""
    numpy = load("numpy")
    generator = numpy.random.default_rng(1)
    older, field, unit = (2 * generator.random((n, n, n), "float32") - 1 for _ in range(3))
    return [numpy.pad(a, RADIUS) for a in (older, field, (0.12 + 0.06 * unit) ** 2)]


def check(name: str, arrays: list[Any], result: Any) -> None:
    """Compares a corner of a peer's first step with a double-precision result."""
    expected = updated(*(array[:48, :48, :48].astype("float64") for array in arrays))
    error = abs(result[:32, :32, :32] - expected).max()
    if not error < 1e-5:
        raise SystemExit(f"{name} computes something else: it is off by {error:.2g}")


def seconds_per_step(steps: Steps, count: int) -> float:
    return timed(steps, count)[1] / count


def fastest(choices: list[Steps], count: int) -> Steps:
    times = take_turns({choice: partial(seconds_per_step, choice, count) for choice in choices}, 3)
    return min(choices, key=lambda choice: min(times[choice]))


def devito(arrays: list[Any]) -> Steps:
    """Runs Devito in place, with a halo of 8, the widest vectors and the best of 9 block shapes."""
    os.environ.update(DEVITO_LANGUAGE="openmp", DEVITO_LOGGING="ERROR", DEVITO_ARCH="custom")
    os.environ.update(CC="gcc", CFLAGS="-march=native -ffast-math -mprefer-vector-width=512")
    dv = load("devito")
    grid = dv.Grid(shape=arrays[0][INTERIOR].shape)
    order = (2 * RADIUS, RADIUS, RADIUS)
    u = dv.TimeFunction(name="u", grid=grid, time_order=2, space_order=order, save=dv.Buffer(2))
    vel = dv.Function(name="vel", grid=grid, space_order=0)
    u.data[1], u.data[0], vel.data[:] = (array[INTERIOR] for array in arrays)
    update = dv.Eq(u.forward, 2 * u - u.backward + vel * u.laplace)
    operator = dv.Operator(update, subs={axis.spacing: 1 for axis in grid.dimensions})
    operator.apply(time_m=0, time_M=0)
    check("Devito", arrays, load("numpy").array(u.data[1]))

    def with_blocks(x: int, y: int) -> Steps:
        return lambda count: operator.apply(time_m=1, time_M=count, x0_blk0_size=x, y0_blk0_size=y)

    return fastest([with_blocks(x, y) for x in (16, 64, 128) for y in (2, 4, 12)], 2)


def torch(arrays: list[Any]) -> Steps:
    """Runs PyTorch in place, through torch.compile, with and without its auto-tuner."""
    pt = load("torch")

    def step(older: Any, field: Any, vel: Any) -> None:
        older[INTERIOR] = updated(older, field, vel)

    def compiled(mode: str) -> Steps:
        function = pt.compile(step, mode=mode, dynamic=False)
        older, field, vel = (pt.tensor(array, device="cuda") for array in arrays)
        function(older, field, vel)
        check("PyTorch", arrays, older[INTERIOR].cpu().numpy())

        def steps(count: int) -> None:
            for _ in range(count // 2):
                function(field, older, vel)
                function(older, field, vel)
            pt.cuda.synchronize()

        return steps

    return fastest([compiled(mode) for mode in ("default", "max-autotune-no-cudagraphs")], 10)


def jax(arrays: list[Any]) -> Steps:
    """Runs JAX through jit with its input donated, both in place and into a new padded array."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jx = load("jax")

    def compiled(step: Callable[[Any, Any, Any], Any]) -> Steps:
        function = jx.jit(step, donate_argnums=0)
        state = [jx.numpy.array(array) for array in arrays]

        def steps(count: int) -> None:
            for _ in range(count):
                state[:2] = state[1], function(*state)
            state[1].block_until_ready()

        steps(1)
        check("JAX", arrays, jx.device_get(state[1][INTERIOR]))
        return steps

    in_place = compiled(lambda a, b, vel: a.at[INTERIOR].set(updated(a, b, vel)))
    padded = compiled(lambda a, b, vel: jx.numpy.pad(updated(a, b, vel), RADIUS))
    return fastest([in_place, padded], 10)
