import re
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest

import sinew

COMMAND = Path(sysconfig.get_path("scripts"), "sinew")


def test_the_command_is_installed():
    assert subprocess.check_output([COMMAND, "--version"], text=True).split() == ["sinew", sinew.__version__]
    assert subprocess.run([COMMAND, "rig"], capture_output=True).returncode == 2
    assert metadata.version("sinew") == sinew.__version__


def test_python_and_the_command_write_the_same_file(bare):
    bare.save("фигура 1.obj")
    assert subprocess.call([COMMAND, "rig", "фигура 1.obj", "--motion", "walk", "-o", "command.glb"]) in (0, 3)
    model = sinew.load("фигура 1.obj")
    model.rig()
    model.add_motion("walk")
    assert model.to_bytes() == Path("command.glb").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_package_brings_its_own_libraries():
    script = "import sinew; print(open('/proc/self/maps').read())"
    mapped = subprocess.check_output([sys.executable, "-c", script], text=True)
    found = set(re.findall(r"/\S*(?:jansson|stb|meshoptimizer|amd\.so)\S*", mapped))
    assert len(found) == 4 and all(Path(path).is_relative_to(Path(sinew.__file__).resolve().parent) for path in found)


def test_the_manuals_examples_run(root):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert sinew.load("person.glb").clips == ["walk"]


def test_the_librarys_tables_are_listed():
    assert sinew.body_plans()[:3] == ["humanoid", "quadruped", "biped"]
    assert "chain" not in sinew.body_plans()
    formats = {each.extension: each for each in sinew.formats()}
    assert formats["bvh"] == sinew.Format("bvh", read=True, written=True, surfaces=False, clips=True, one_clip=True)
    assert formats["dae"] == sinew.Format("dae", read=True, written=False, surfaces=True, clips=True, one_clip=False)
