"""Pieces of SDF and URDF for the tests of `import`."""

from harness import ROOT

ROBOT = (ROOT / "examples/robot/robot.urdf").read_text()
SQUARE = "v 0 -1 -1\nv 0 1 -1\nv 0 1 1\nv 0 -1 1\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/2 4/1\n"
BOX = "<link name='l'><visual name='v'><geometry><box/></geometry></visual></link>"


def sdf(content):
    return f"<sdf version='1.9'>{content}</sdf>"


def model(content, name="m"):
    return sdf(f"<model name='{name}'>{content}</model>")


def world(content):
    return sdf(f"<world name='w'>{content}</world>")


def include(uri, more=""):
    return f"<include><uri>{uri}</uri>{more}</include>"


def visual(geometry, more=""):
    return f"<link name='l'><visual name='v'><geometry>{geometry}</geometry>{more}</visual></link>"


def sensor(kind, content="", name="s"):
    return f"<sensor name='{name}' type='{kind}'><update_rate>100</update_rate>{content}</sensor>"


def noisy(path, deviation):
    content = f"<noise type='gaussian'><stddev>{deviation}</stddev></noise>"
    for tag in reversed(path.split("/")):
        content = f"<{tag}>{content}</{tag}>"
    return content
