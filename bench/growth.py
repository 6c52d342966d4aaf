#!/usr/bin/env python3
"""Usage: bench/growth.py [PATTERN]

Runs commands on generated files with much of one thing, and again with ten times as much. Where the cost is in step
with the input, the ratio of the CPU times is about 10 or less. PATTERN, a regular expression, picks some rows.
"""
import base64
import json
import math
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

SINEW = Path(__file__).resolve().parent.parent / "build" / "bin" / "sinew"
MOST_SECONDS = 10
Document = dict[str, Any]


def gltf(**members: Any) -> str:
    """A triangle, which accessors 0 to 2 place and skin, and two keys in accessors 3 and 4."""
    arrays = [("VEC3", 3, 5126, struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)), ("VEC4", 3, 5121, bytes(12)),
              ("VEC4", 3, 5126, struct.pack("<12f", *[1, 0, 0, 0] * 3)), ("SCALAR", 2, 5126, struct.pack("<2f", 0, 1)),
              ("VEC3", 2, 5126, struct.pack("<6f", 0, 0, 0, 0, 1, 0))]
    document: Document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}
                    for *_, data in arrays],
        "bufferViews": [{"buffer": i, "byteLength": len(array[3])} for i, array in enumerate(arrays)],
        "accessors": [{"bufferView": i, "type": kind, "count": count, "componentType": component}
                      for i, (kind, count, component, _) in enumerate(arrays)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}]}
    return json.dumps(document | members)


def clip(nodes: Iterable[int]) -> Document:
    return {"samplers": [{"input": 3, "output": 4}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}} for node in nodes]}


def tree(count: int) -> list[Document]:
    nodes: list[Document] = [{"name": f"n{i}", "translation": [i % 3 - 1, 1, 0]} for i in range(count)]
    for i in range(1, count):
        nodes[(i - 1) // 3].setdefault("children", []).append(i)
    return nodes


SKINNED = {"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}


def gltf_joints(count: int) -> str:
    return gltf(nodes=tree(count) + [{"mesh": 0, "skin": 0}], meshes=[SKINNED], skins=[{"joints": list(range(count))}],
                animations=[clip(range(count))])


def gltf_skins(count: int) -> str:
    joints: list[Document] = [{"translation": [i, 0, 0]} for i in range(count)]
    return gltf(nodes=[{"mesh": i, "skin": i} for i in range(count)] + joints,
                meshes=[SKINNED] * count, skins=[{"joints": [count + i]} for i in range(count)])


def gltf_meshes(count: int) -> str:
    return gltf(nodes=[{"mesh": i, "translation": [i, 0, 0]} for i in range(count)],
                meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "material": i}]} for i in range(count)],
                materials=[{"name": f"m{i}"} for i in range(count)])


def gltf_images(count: int) -> str:
    return gltf(images=[{"uri": f"lost/{i}.png"} for i in range(count)], textures=[{"source": i} for i in range(count)],
                materials=[{"emissiveTexture": {"index": i}} for i in range(count)])


def obj_materials(count: int) -> str:
    return "".join(f"v {i} 0 0\nv {i} 1 0\nv {i} 0 1\nusemtl m{i}\nf -1 -2 -3\n" for i in range(count))


def obj_star(count: int) -> str:
    points = ((math.tau * i / count, 1 + i % 2) for i in range(count))
    return "".join(f"v {r * math.cos(a)} {r * math.sin(a)} 0\n" for a, r in points) + \
        "f " + " ".join(str(i + 1) for i in range(count)) + "\n"


def bvh(joints: int, frames: int) -> str:
    def joint(index: int) -> str:
        children = "".join(joint(child) for child in range(3 * index + 1, min(3 * index + 4, joints)))
        return f"{'JOINT' if index else 'ROOT'} j{index}\n{{\nOFFSET {index % 3} 1 0\n" \
               f"CHANNELS 3 Zrotation Xrotation Yrotation\n{children}}}\n"
    return f"HIERARCHY\n{joint(0)}MOTION\nFrames: {frames}\nFrame Time: 0.01\n" + \
        "".join(f"{frame % 90} 0 1 " * joints + "\n" for frame in range(frames))


def urdf(count: int, parent: Callable[[int], int], extra: Callable[[int], str]) -> str:
    return "<robot name='r'><link name='l0'/>" + "".join(
        f"<link name='l{i}'/><joint name='j{i}' type='continuous'><origin xyz='0 0.01 0'/><parent link='l{parent(i)}'/>"
        f"<child link='l{i}'/>{extra(i)}</joint>" for i in range(1, count)) + "</robot>"


def fbx(count: int) -> str:
    objects = connections = ""
    for i in range(1, count + 1):
        objects += f'Model: {i}, "Model::n{i}", "Mesh" {{ }}\nMaterial: {count + i}, "Material::m{i}", ""\n' \
            f'Geometry: {2 * count + i}, "", "Mesh" {{ Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: 0,1,-3 }}\n' \
            f'AnimationCurveNode: {3 * count + i}, "", ""\n' \
            f'AnimationCurve: {4 * count + i}, "", "" {{ KeyTime: 0,46186158000 KeyValueFloat: 0,90 }}\n'
        connections += f'C: "OO",{i},{i // 3}\nC: "OO",{count + i},{i}\nC: "OO",{2 * count + i},{i}\n' \
            f'C: "OO",{3 * count + i},-2\nC: "OP",{3 * count + i},{i},"Lcl Rotation"\n' \
            f'C: "OP",{4 * count + i},{3 * count + i},"d|X"\n'
    return f'Objects: {{\nAnimationStack: -1, "", ""\nAnimationLayer: -2, "", ""\n{objects}}}\n' \
        f'Connections: {{\nC: "OO",-2,-1\n{connections}}}\n'


def collada(count: int) -> str:
    geometries = "".join(
        f"<geometry id='g{i}'><mesh><source id='s{i}'><float_array>0 0 0 1 0 0 0 1 0</float_array><technique_common>"
        f"<accessor stride='3'/></technique_common></source><vertices><input semantic='POSITION' source='#s{i}'/>"
        "</vertices><triangles><input semantic='VERTEX'/><p>0 1 2</p></triangles></mesh></geometry>"
        for i in range(count))
    nodes = "".join(f"<node id='n{i}'><instance_geometry url='#g{i}'/></node>" for i in range(count))
    return f"<COLLADA><library_geometries>{geometries}</library_geometries><library_visual_scenes><visual_scene>" \
        f"{nodes}</visual_scene></library_visual_scenes></COLLADA>"


def skeleton(count: int) -> str:
    joints = [{"name": f"j{i}", "parent": f"j{(i - 1) // 3}" if i else None, "position": [i % 7, i % 11, i % 13]}
              for i in range(count)]
    return json.dumps({"format": "sinew-skeleton", "version": 1, "joints": joints})


ANY = ["info FILE", "convert FILE -o out.glb", "pose FILE -o out.obj", "pack FILE -o out.pack"]
MOVING = ["info FILE", "convert FILE -o out.glb", "pack FILE -o out.pack", "convert FILE -o out.bvh"]
FK = "fk FILE --tip l1 --joints joints.csv -o out.csv"
IK = "ik FILE --tip LAST --targets far.csv -o out.csv"
CASES: list[tuple[str, str, int, Callable[[int], str], list[str]]] = [
    ("joints", "gltf", 3000, gltf_joints, MOVING + ["check FILE"]),
    ("joints to bind", "gltf", 100, gltf_joints, ["skin FILE -o out.glb", "skeleton FILE -o out.json"]),
    ("skins", "gltf", 500, gltf_skins, ANY + ["check FILE"]),
    ("characters", "gltf", 10, gltf_skins, ["skin FILE -o out.glb"]),
    ("meshes", "gltf", 3000, gltf_meshes, ANY + ["rig FILE -o out.glb"]),
    ("clips", "gltf", 3000, lambda count: gltf(animations=[clip([0])] * count), ANY),
    ("missing images", "gltf", 10000, gltf_images, ANY[:2]),
    ("materials", "obj", 3000, obj_materials, ANY),
    ("corners of a face", "obj", 10000, obj_star, ANY[:1]),
    ("joints", "bvh", 3000, lambda count: bvh(count, 2), MOVING),
    ("frames", "bvh", 3000, lambda count: bvh(20, count), MOVING),
    ("links", "urdf", 3000, lambda count: urdf(count, lambda i: i // 3, lambda i: ""), ANY + [FK, IK]),
    ("mimics", "urdf", 3000, lambda count: urdf(count, lambda i: 0, lambda i: f"<mimic joint='j{i - 1}'/>" * (i > 1)),
     ANY + [FK, IK]),
    ("links in a chain", "urdf", 400, lambda count: urdf(count, lambda i: i - 1, lambda i: ""), ANY + [FK, IK]),
    ("mimics in a chain", "urdf", 400,
     lambda count: urdf(count, lambda i: i - 1, lambda i: f"<mimic joint='j{i - 1}'/>" * (i > 1)), [FK, IK]),
    ("models", "fbx", 3000, fbx, ANY[:2]),
    ("geometries", "dae", 3000, collada, ANY[:2]),
    ("joints", "json", 100, skeleton, ["skin triangle.gltf --skeleton FILE -o out.glb"]),
]


def measure(command: str, path: str, count: int) -> tuple[float, float, int]:
    """CPU seconds, peak megabytes and the exit code."""
    words = command.replace("FILE", path).replace("LAST", f"l{count - 1}").split()
    limited = ["prlimit", f"--cpu={MOST_SECONDS}", "--core=0", str(SINEW), *words, "--threads", "1"]
    done = subprocess.run(["time", "-f", "%U %S %M", "-o", "cost", *limited], capture_output=True, check=False)
    user, system, kilobytes = map(float, Path("cost").read_text().split()[-3:])
    return max(user + system, 0.01), kilobytes / 1024, done.returncode


def main() -> None:
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    Path("triangle.gltf").write_text(gltf())
    Path("joints.csv").write_text("j1\n0.5\n")
    Path("far.csv").write_text("x,y,z,qx,qy,qz,qw\n0,0,99,0,0,0,1\n")
    print("| Input | Command | Count | Seconds | At ten times | Ratio | Peak MB | Exit |\n" + "|---" * 8 + "|")
    for thing, extension, count, write, commands in CASES:
        chosen = [command for command in commands if re.search(pattern, f"{extension} {thing} {command}")]
        for factor in (1, 10) if chosen else ():
            Path(f"{factor}.{extension}").write_text(write(factor * count))
        for command in chosen:
            small = measure(command, f"1.{extension}", count)[0]
            large, megabytes, code = measure(command, f"10.{extension}", 10 * count)
            print(f"| {extension}: {thing} | `{command}` | {count} | {small:.2f} | {large:.2f} | {large / small:.0f} | "
                  f"{megabytes:.0f} | {code} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
