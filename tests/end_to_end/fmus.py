"""Builds the FMU of spring/spring.c."""

import platform
import re
import subprocess
import zipfile
from pathlib import Path

import fmpy

VARIABLES = [  # in the order of their value references
    ("k", "Real", 'causality="parameter" variability="fixed"', 'start="40" min="0" unit="N/m"'),
    ("force", "Real", 'causality="input"', 'start="0" unit="N"'),
    ("trouble", "Integer", 'causality="parameter" variability="fixed"', 'start="0"'),
    ("trouble_at", "Real", 'causality="parameter" variability="fixed"', 'start="0"'),
    ("gain", "Real", 'causality="parameter" variability="fixed"', 'start="1"'),
    ("is_on", "Boolean", 'causality="input" variability="discrete"', 'start="false"'),
    ("state[1]", "Real", 'causality="output"', 'unit="m"'),
    ("state[2]", "Real", 'causality="output"', ""),
    ("steps", "Integer", 'causality="output" variability="discrete"', ""),
    ("is_high", "Boolean", 'causality="output" variability="discrete"', ""),
    ("zero", "Real", 'causality="output"', ""),
]


def description(version):
    types = {"Real": "Float64", "Integer": "Int32", "Boolean": "Boolean"}
    lines = [
        f'<ScalarVariable name="{name}" valueReference="{i}" {role}>'
        f"<{kind} {more}/></ScalarVariable>"
        if version == 2
        else f'<{types[kind]} name="{name}" valueReference="{i}" {role} {more}/>'
        for i, (name, kind, role, more) in enumerate(VARIABLES)
    ]
    token = "guid" if version == 2 else "instantiationToken"
    return "\n".join(
        [
            f'<fmiModelDescription fmiVersion="{version}.0" modelName="spring" {token}="s">',
            '<CoSimulation modelIdentifier="spring"/><DefaultExperiment stepSize="0.002"/>',
            "<ModelVariables>",
            *lines,
            "</ModelVariables><ModelStructure/></fmiModelDescription>",
        ]
    )


def build_spring(folder, version):
    library = folder / f"spring{version}.so"
    headers = Path(fmpy.__file__).parent / "c-code"
    source = Path(__file__).parent / "spring/spring.c"
    flags = [f"-DVERSION={version}", f"-I{headers}", "-shared", "-fPIC", "-O1"]
    # The standard asks for every function to be there. Those that are never called stand for any.
    names = re.findall(
        r"_Export fmi\w+ +(fmi\w+);", (headers / f"fmi{version}Functions.h").read_text()
    )
    own = re.compile("(Get|Set)(Real|Integer|Float64|Int32|Boolean)$")
    absent = [
        name for name in names if name + "(" not in source.read_text() and not own.search(name)
    ]
    flags += [f"-Wl,--defsym={name}=fmi{version}Terminate" for name in absent]
    subprocess.run(["cc", *flags, source, "-o", library], check=True)
    machine = "linux64" if version == 2 else f"{platform.machine()}-linux"
    path = folder / f"spring{version}.fmu"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("modelDescription.xml", description(version))
        archive.writestr("resources/empty", "")
        archive.write(library, f"binaries/{machine}/spring.so")
    return path


def instantiated(path, folder):
    model = fmpy.read_model_description(path, validate=False)
    kind = fmpy.fmi2.FMU2Slave if model.fmiVersion == "2.0" else fmpy.fmi3.FMU3Slave
    fmu = kind(
        guid=model.guid,
        modelIdentifier=model.coSimulation.modelIdentifier,
        unzipDirectory=fmpy.extract(path, folder),
    )
    fmu.instantiate()
    return fmu
