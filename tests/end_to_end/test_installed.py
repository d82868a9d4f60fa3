"""What a user gets from `cmake --install`, the .deb and the tarball, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ANY_PORT, DESCRIBE, HILSENSE, ROOT, blocks_in, hilsense, json_lines, read_csv

BUILD = Path(HILSENSE).parents[1]
GLIBC = r"lib(c|m|mvec|dl|rt|pthread|resolv)\.so.*"

pytestmark = pytest.mark.skipif(
    not (BUILD / "CMakeCache.txt").exists(), reason="the program is not in its build folder"
)


def output_of(*command, status=0, **options):
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Moved after installing, so that nothing can depend on where it was put."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    if not Path("/etc/debian_version").exists():
        pytest.skip("the packages are made on Debian or Ubuntu")
    folder = tmp_path_factory.mktemp("packages")
    output_of(ROOT / "scripts/package", folder, env=os.environ | {"BUILD_DIR": str(BUILD)})
    return folder


@pytest.fixture(scope="module")
def from_deb(packages):
    output_of("dpkg", "-x", *packages.glob("*.deb"), packages / "root")
    return packages / "root/usr"


@pytest.fixture(scope="module")
def from_tarball(packages):
    folder = packages / "a rig"
    folder.mkdir()
    output_of("tar", "-C", folder, "-xf", *packages.glob("*.tar.gz"))
    (top,) = folder.iterdir()
    return top


@pytest.mark.parametrize("way", ["installed", "from_deb", "from_tarball"])
def test_the_demo_runs_outside_the_checkout(way, request, tmp_path):
    prefix = request.getfixturevalue(way)
    bare = {"PATH": "/usr/bin:/bin", "DURATION": "0.2s"}
    shown = output_of(prefix / "bin/hilsense-demo", cwd=tmp_path, env=bare)
    assert f"{prefix}/share/hilsense/examples/street.yaml" in shown
    assert '"accel":[' in shown
    assert shown.count("car/lidar/") >= 2  # listed, then monitored
    completion = prefix / "share/bash-completion/completions/hilsense"
    assert completion.read_text() == hilsense("completion").stdout


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    output_of(*pip, "wheel", "--wheel-dir", folder, ROOT, *offline)
    output_of(*pip, "install", "--target", folder / "site", *folder.glob("*.whl"), *offline)
    return folder / "site"


# The three loops of the README, each with the peer that it ships with.
LOOPS = """
import subprocess, sys
from hilsense import Simulator, run_test

subprocess.run(["make", "-sC", "battery", "build/pack.fmu", "build/controller"], check=True)
battery = run_test("battery/cases/overvoltage.yaml", duration="2s", grace=0,
                   command=["battery/build/controller"])
print(battery.passed)

pilot = [sys.executable, "autopilot/autopilot.py"]
changes = {"bridges.autopilot.to": "tcp://127.0.0.1:*",
           "expect": [{"value": "truth/quad.position.z", "min": 1, "within": "10 s"}]}
flight = run_test("quadrotor.yaml", duration="10s", lockstep=True, command=pilot, overrides=changes)
print(flight.passed)

with open("robot.yaml", "w") as rig:
    subprocess.run(["hilsense", "import", "robot/warehouse.world", "robot/robot.urdf"], stdout=rig)
with Simulator("robot.yaml", wait_for=1) as simulator:
    print(len(simulator.subscribe("lidar").receive().points) > 100)
"""


@pytest.mark.parametrize("way", ["from_deb", "from_tarball"])
def test_the_loop_examples_run_from_the_packages_alone(way, request, from_wheel, tmp_path):
    prefix = request.getfixturevalue(way)
    examples = shutil.copytree(prefix / "share/hilsense/examples", tmp_path / "examples")
    bare = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "PYTHONPATH": from_wheel}
    assert output_of(sys.executable, "-c", LOOPS, cwd=examples, env=bare) == "True\n" * 3


def test_the_demo_fails_when_its_run_does(installed):
    output_of(installed / "bin/hilsense-demo", "--backend=tpu", status=2)


def libraries_of(program):
    return dict(re.findall(r"(\S+) => (.+) \(", output_of("ldd", program)))


def test_the_tarball_needs_nothing_but_glibc(from_tarball):
    found = libraries_of(from_tarball / "bin/hilsense")
    foreign = [name for name, path in found.items() if not path.startswith(str(from_tarball))]
    assert [name for name in foreign if not re.fullmatch(GLIBC, name)] == []
    assert "libc.so.6" in foreign
    assert list(from_tarball.glob("share/doc/libzmq*/copyright"))


def test_the_deb_depends_on_the_package_of_each_library_that_it_links(packages, from_deb):
    (deb,) = packages.glob("*.deb")
    version = output_of("dpkg-deb", "--field", deb, "Version")
    assert hilsense("--version").stdout == f"hilsense {version}"
    depends = set(re.findall(r"(?:^|, )([^ ,\n]+)", output_of("dpkg-deb", "-f", deb, "Depends")))
    needed = re.findall(r"NEEDED +(\S+)", output_of("objdump", "-p", from_deb / "bin/hilsense"))
    assert "libzmq.so.5" in needed
    owners = output_of("dpkg-query", "--search", "*.so.*")
    for name in needed:
        assert set(re.findall(rf"(?m)^([^:]+):.*/{re.escape(name)}$", owners)) & depends, name
    assert (from_deb / "include/hilsense/client.h").exists()


def test_the_cmake_package_names_neither_the_checkout_nor_the_build(installed):
    files = list(installed.glob("lib*/**/cmake/hilsense/*"))
    assert files
    for file in files:
        assert str(ROOT) not in file.read_text() and str(BUILD) not in file.read_text()


def build_example(prefix, name, folder, *options):
    return build_project(prefix, prefix / "share/hilsense/examples" / name, folder, *options)


def build_project(prefix, source, folder, *options):
    strict = ["-DCMAKE_COMPILE_WARNING_AS_ERROR=ON", "-DCMAKE_CXX_FLAGS=-Wall -Wextra"]
    output_of(
        "cmake", "-GNinja", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}",
        *strict, *options,
    )  # fmt: skip
    return output_of("cmake", "--build", folder, "--verbose")


def test_the_cpp_examples_build_and_run(installed, tmp_path, simulator):
    build_example(installed, "cpp", tmp_path)
    # 5 m/s on a radius of 10 m, for 2 s.
    assert output_of(tmp_path / "embedded") == "turned 1 rad in 2000 frames\n"
    rig = "sensors: {car/imu: {type: imu, rate: 100}}"
    run = simulator(rig, "--wait-for=1", "--duration=1s", "--speed=max")
    lines = output_of(tmp_path / "subscriber", run.endpoint).splitlines()
    assert lines == [f"{k * 10**7} 0 0 9.80665" for k in range(100)]


PLUGIN = """
#include <hilsense/client.h>
extern "C" int count_frames(const char* endpoint) {
  hilsense::Client client(endpoint);
  int frames = 0;
  while (client.next()) ++frames;
  return frames;
}
"""


@pytest.mark.parametrize("components", ["COMPONENTS client", ""])
def test_the_client_links_into_a_shared_library(installed, tmp_path, simulator, components):
    (tmp_path / "plugin.cpp").write_text(PLUGIN)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(plugin CXX)\n"
        f"find_package(hilsense REQUIRED {components})\n"
        "add_library(plugin SHARED plugin.cpp)\n"
        "target_link_libraries(plugin PRIVATE hilsense::client -Wl,--no-undefined)\n"
    )
    # Without the component it looks for the simulator's libraries, and here finds none.
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("embree", "Boost")]
    commands = build_project(installed, tmp_path, tmp_path / "b", *([] if components else hidden))
    if components:
        assert not re.search("(?i)embree|assimp|boost", (tmp_path / "b/CMakeCache.txt").read_text())
    linked = set(re.findall(r"/lib(\w+)\.so", commands))
    assert linked == {"zmq", "protobuf", "fmt"}
    rig = "sensors: {imu: {type: imu, rate: 100}}"
    run = simulator(rig, "--wait-for=1", "--duration=1s", "--speed=max")
    call = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).count_frames(sys.argv[2].encode()))"
    assert (
        output_of(sys.executable, "-c", call, tmp_path / "b/libplugin.so", run.endpoint) == "100\n"
    )


def test_the_code_on_the_cpp_page_builds_and_runs(installed, tmp_path, simulator, subscribe):
    rig = """
sensors: {car/imu: {type: imu, rate: 100}, car/gnss: {type: gnss, rate: 10}}
control: 'tcp://127.0.0.1:*'
"""
    run = simulator(rig, "--wait-for=1", "--duration=1s", "--speed=max")
    steered = simulator(rig, "--lockstep")
    control = subscribe(steered.endpoint, DESCRIBE).next_of(DESCRIBE, "Describe").control_endpoint
    receiving, steering, embedding = blocks_in("docs/cpp.md", "cpp")
    body = f"{{{receiving}}} {{{steering}}} {{{embedding} use(client.next()->as<Imu>());}}"
    body = body.replace("tcp://127.0.0.1:5555", run.endpoint)
    body = body.replace("tcp://127.0.0.1:5556", control)
    include = r"#include .*\n"
    (tmp_path / "main.cpp").write_text(
        "".join(re.findall(include, body))
        + "#include <iostream>\nusing hilsense::v1::Imu;\n"
        + "void use(const Imu& imu) { std::cout << imu.accel(2) << ' '; }\n"
        + f"int main() {{{re.sub(include, '', body)}}}\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(page CXX)\n"
        "add_executable(my_program main.cpp)\n" + blocks_in("docs/cpp.md", "cmake")[0]
    )
    (tmp_path / "rig.yaml").write_text("sensors: {imu: {type: imu, rate: 100}}")
    build_project(installed, tmp_path, tmp_path / "build")
    assert output_of(tmp_path / "build/my_program", cwd=tmp_path) == "9.80665 " * (100 + 1)
    (status,) = json_lines(hilsense("control", "status", "--connect", control).stdout)
    assert [fault["until_ns"] for fault in status["faults"]] == [5 * 10**9]


@pytest.fixture(scope="module", params=["g++", "nvcc"])
def own_sensor(request, installed, tmp_path_factory):
    options = ["-DWITH_NVCC=OFF"]
    if request.param == "nvcc":
        if not list(installed.glob("lib*/**/libcudart_static.a")):
            pytest.skip("this build has no CUDA")
        nvcc = re.search(r"CMAKE_CUDA_COMPILER:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text())
        options = [f"-DCMAKE_CUDA_COMPILER={nvcc[1]}"] if nvcc else []
    folder = tmp_path_factory.mktemp(request.param)
    commands = build_example(installed, "own-sensor", folder, *options)
    assert "-ffp-contract=off" in commands
    assert ("-x cu" in commands) == (request.param == "nvcc")
    return request.param, folder / "own-sensor"


OVEN = ROOT / "examples/own-sensor/oven.yaml"


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_the_tutorials_thermocouple_obeys_its_physics(own_sensor, backend, tmp_path):
    compiler, program = own_sensor
    if backend == "cuda" and not hilsense("devices").stdout.startswith("GPU"):
        pytest.skip("there is no GPU")
    export = [program, "export", OVEN, "--duration=5s", "--backend", backend, "--out", tmp_path]
    if (compiler, backend) == ("g++", "cuda"):
        output_of(*export, status=1)
        return
    output_of(*export)

    # A step of 100 K dies away, and a ramp of 10 K/s is followed one time constant behind.
    def junction(t):
        return 398.15 + 10 * (t - 0.5) - (100 - 10 * 0.5) * np.exp(-t / 0.5)

    probe = read_csv(tmp_path / "tray/probe.csv")
    t = np.arange(500) / 100
    fault = 5 * ((t >= 3) & (t < 4))
    assert probe["temperature"] == pytest.approx(junction(t) + fault, abs=1e-3)
    assert probe["voltage"] == pytest.approx(41e-6 * (junction(t) - 298.15), abs=1e-8)
    noisy = read_csv(tmp_path / "tray/noisy.csv")["temperature"]
    errors = noisy.reshape(500, 64) - junction(t)[:, None]
    assert errors.std(axis=1, ddof=1).mean() == pytest.approx(4.1 / 41, rel=0.03)


def test_the_tutorials_thermocouple_reads_a_variable_in_its_own_unit(own_sensor, tmp_path):
    burner = ["--set=variables.burner={unit: mK, points: [[0, 20000]]}"]
    burner.append("--set=sensors.tray/probe.burner=burner")
    export = [own_sensor[1], "export", OVEN, "--duration=1s", "--backend=cpu", "--out"]
    output_of(*export, tmp_path / "off")
    output_of(*export, tmp_path / "on", *burner)
    off, on = (read_csv(tmp_path / run / "tray/probe.csv")["temperature"] for run in ("off", "on"))
    assert on - off == pytest.approx(20 * (1 - np.exp(-np.arange(100) / 50)), abs=1e-3)


def test_a_stock_client_reads_the_tutorials_message(own_sensor):
    options = ["--duration=10ms", "--backend=cpu", "--wait-for=1", "--print-endpoint"]
    command = [own_sensor[1], "run", OVEN, "--publish", ANY_PORT, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        try:
            echoed = hilsense("echo", "tray/probe", "--connect", run.stdout.readline().strip())
        finally:
            run.kill()
    assert json_lines(echoed.stdout)[0]["temperature"] == pytest.approx([298.15])
