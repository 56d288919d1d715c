"""What the checks of `record --replace` cost in real applications."""

import argparse
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .common.bench import Bench
from .common.options import add_device
from .common.processes import environment, output_of
from .common.timing import timed
from .replacing_runs import Run, capture, compiled, edited, run_replaced, workspace

MOST_IN_CHECKS = 0.03


def flags_of(package: str, *queries: str) -> list[str] | None:
    """Returns what pkg-config says of a package, or None if either is missing."""
    if not shutil.which("pkg-config"):
        return None
    command = ["pkg-config", *queries, package]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout.split() if done.returncode == 0 else None


def ffmpeg(device: str, _folder: Path) -> list[str] | None:
    if not shutil.which("ffmpeg"):
        return None
    frames = 3000 if device == "gpu" else 300
    options = (
        f"-nostdin -v error -init_hw_device opencl=o:,device_type={device} -filter_hw_device o "
        f"-f lavfi -i testsrc2=s=640x360 -frames:v {frames} -f md5"
    )
    sharpen = "convolution_opencl=0 -1 0 -1 5 -1 0 -1 0"
    filters = f"format=yuv420p,hwupload,{sharpen},hwdownload,format=yuv420p"
    return ["ffmpeg", *options.split(), "-vf", filters, "-"]


def opencv(device: str, folder: Path) -> list[str] | None:
    if (flags := flags_of("opencv4", "--cflags", "--libs-only-L")) is None:
        return None
    program = compiled("replacing_opencv.cpp", folder, *flags, "-lopencv_imgproc", "-lopencv_core")
    return [str(program), "4000" if device == "gpu" else "2000"]


def clblast(device: str, folder: Path) -> list[str] | None:
    if (flags := flags_of("clblast", "--cflags", "--libs")) is None:
        return None
    program = compiled("replacing_clblast.cpp", folder, *flags, "-lOpenCL")
    return [str(program), "3000" if device == "gpu" else "1000"]


@dataclass
class Application:
    """This is an application, and a correct edit of one of its kernels."""

    package: str
    # This returns the command for a type of device, or None if the package is not installed.
    command: Callable[[str, Path], list[str] | None]
    kernel: str
    change: str
    edit: dict[str, str] = field(default_factory=dict)
    header: str = ""


APPLICATIONS = {
    "ffmpeg": Application(
        "ffmpeg",
        ffmpeg,
        "convolution_global",
        "skips the coefficients that are 0",
        edit={
            "float4 px =": "const int middle = coef_matrix_dim * coef_matrix_dim / 2;\n"
            "if (coef_matrix[middle + conv_i * coef_matrix_dim + conv_j] == 0) continue;\n"
            "float4 px ="
        },
    ),
    "opencv": Application(
        "libopencv-dev",
        opencv,
        "medianFilter5",
        "loads its tile along the rows",
        edit={"mad24(x, 16, y)": "mad24(y, 16, x)"},
    ),
    "clblast": Application(
        "libclblast-dev",
        clblast,
        "XgemmDirect*",
        "has tiles of 32 x 32, and vectors of 4",
        header="""
global = ["ceil_div(kSizeM, 32) * 8", "ceil_div(kSizeN, 32) * 8"]
local = ["8", "8"]
define.WGD = "32"
define.VWMD = "4"
define.VWND = "4"
define.MDIMAD = "8"
define.MDIMCD = "8"
define.NDIMBD = "8"
define.NDIMCD = "8"
""",
    ),
}


def microseconds(seconds: float | None) -> str:
    return "unknown" if seconds is None else f"{seconds * 1e6:.0f} us"


def show_run(bench: Bench, number: int, run: Run, expected: str) -> None:
    name = f"  run {number}"
    if run.application is None:
        bench.show(name, f"refused: {run.messages.strip()[-600:]}", met=False)
        return
    replacement, wall = run.replacement, run.application["wall_seconds"]
    same = run.output == expected
    figure = f"{'unchanged' if same else 'changed'}, exit {run.status}, {wall:.2f} s"
    bench.show(f"{name}: output", figure, "unchanged", same and run.status == 0)
    if failure := replacement["failure"]:
        bench.show(f"{name}: launch {failure['launch']}", failure["message"], met=False)
    replaced = replacement["replaced"]
    figure = f"{replaced} of {replaced + replacement['unchanged']} replaced"
    bench.show(f"{name}: launches", f"{figure}, {replacement['checked']} checked", met=replaced > 0)
    share = replacement["check_seconds"] / wall
    figure = f"{replacement['check_seconds'] * 1e3:.1f} ms, {share:.2%} of the wall clock"
    if number == 1:
        bench.show(f"{name}: checks", figure)
    else:
        bench.show(f"{name}: checks", figure, f"under {MOST_IN_CHECKS:.0%}", share < MOST_IN_CHECKS)
    before, after = (microseconds(replacement[key]) for key in ("seconds_before", "seconds_after"))
    bench.show(f"{name}: the kernel", f"{before} before, {after} after")


def measure(bench: Bench, application: Application, command: list[str], folder: Path) -> None:
    # This comes first, since it must see the application's cache of binaries being filled.
    captured = capture(bench, application.kernel, command, folder)
    expected, seconds = timed(output_of, command)
    bench.show("  alone", f"{seconds:.2f} s")
    source = captured / "kernel.cl"
    header = f"/* cldyno{application.header}*/\n" if application.header else ""
    source.write_text(header + edited(source.read_text(), application.edit))
    for number in (1, 2):
        show_run(bench, number, run_replaced(bench, [captured], command), expected)


def add_options(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    parser.add_argument("--only", choices=list(APPLICATIONS), help="one application (default: all)")


def replacing_applications(bench: Bench) -> None:
    """Replaces a kernel in FFmpeg, OpenCV and CLBlast, and measures what the checks cost.

    Each application runs alone, and then twice with a correct edit of its captured kernel. The
    output must be exactly the same. An application that is not installed is skipped.
    """
    device = bench.options.device
    with workspace(bench) as folder, environment(OPENCV_OPENCL_DEVICE=f":{device.upper()}:"):
        for name, application in APPLICATIONS.items():
            if bench.options.only not in (None, name):
                continue
            if command := application.command(device, folder):
                print(f"{name}: {application.kernel} {application.change}", flush=True)
                measure(bench, application, command, folder / name)
            else:
                print(f"{name}: skipped; install the package {application.package}", flush=True)
