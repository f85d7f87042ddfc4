#!/usr/bin/env python3
"""Writes the models of the demo, the market and the moon to scenes/meshes. It needs nothing but Python.

A model has one object for each of its materials, which a scene picks with `node`. Lengths are metres, and so are UVs
unless a shape says otherwise. A house's front is the plane z = 0, and faces +Z.
"""

import random
from math import cos, hypot, pi, sin
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "scenes" / "meshes"
chance = random.Random(1)


def between(least, most):
    return least + (most - least) * chance.random()


class Model:
    def __init__(self):
        self.nodes = {}

    def face(self, node, points, uvs=None):
        self.nodes.setdefault(node, []).append((points, uvs))

    def box(self, node, centre, size, pitch=0.0, grain=False):
        """With `grain`, V runs along the longest side. Boxes grow by a hair, so that those that touch are not welded."""
        half = [side / 2 + between(0.001, 0.005) for side in size]
        for axis in range(3):
            across, up = [(2, 1), (0, 2), (0, 1)][axis]
            for side in (1, -1):
                turn = side * (1 if axis == 2 else -1)
                points, uvs = [], []
                for a, b in ((-turn, -1), (turn, -1), (turn, 1), (-turn, 1)):
                    p = [0, 0, 0]
                    p[axis], p[across], p[up] = side * half[axis], a * half[across], b * half[up]
                    uv = (turn * (p[across] + centre[across]), p[up] + centre[up])
                    uvs.append((uv[1], -uv[0]) if grain and size[across] > size[up] else uv)
                    y, z = p[1] * cos(pitch) - p[2] * sin(pitch), p[1] * sin(pitch) + p[2] * cos(pitch)
                    points.append((centre[0] + p[0], centre[1] + y, centre[2] + z))
                self.face(node, points, uvs)

    def panel(self, node, x, y, z, width, height):
        """Faces +Z, and shows its texture once."""
        corners = ((0, 0), (1, 0), (1, 1), (0, 1))
        self.face(node, [(x + (u - 0.5) * width, y + v * height, z) for u, v in corners], corners)

    def lathe(self, node, at, profile, sides=12, mapped=True, rough=0.0):
        """Turns (radius, height) points, listed from the bottom. Its texture goes round it once."""
        rings = []
        for radius, height in profile:
            radii = [radius * between(1 - rough, 1 + rough) for _ in range(sides)]
            angles = [2 * pi * step / sides for step in range(sides)]
            rings.append([(at[0] + r * sin(a), at[1] + height, at[2] + r * cos(a)) for r, a in zip(radii, angles)])
        for row in range(len(profile) - 1):
            for step in range(sides):
                corners = [(step, row), (step + 1, row), (step + 1, row + 1), (step, row + 1)]
                if profile[row][0] == 0:
                    del corners[1]
                elif profile[row + 1][0] == 0:
                    del corners[2]
                uvs = [(s / sides, r / (len(profile) - 1)) for s, r in corners] if mapped else None
                self.face(node, [rings[r][s % sides] for s, r in corners], uvs)

    def ball(self, node, at, radius, sides=8, rows=5, squash=1.0, **options):
        angles = [pi * row / rows for row in range(rows + 1)]
        self.lathe(node, at, [(round(radius * sin(a), 6), -radius * squash * cos(a)) for a in angles], sides, **options)

    def prism(self, node, outline, back, front):
        """Draws an anticlockwise outline in XY out along Z."""
        self.face(node, [(x, y, front) for x, y in outline], outline)
        self.face(node, [(x, y, back) for x, y in outline[::-1]], [(-x, y) for x, y in outline[::-1]])
        for (x, y), (s, t) in zip(outline, outline[1:] + outline[:1]):
            top = y + hypot(s - x, t - y)
            uvs = [(-front, y), (-back, y), (-back, top), (-front, top)]
            self.face(node, [(x, y, front), (x, y, back), (s, t, back), (s, t, front)], uvs)

    def arch(self, node, x, y, radius, width, back, front, stones=9):
        for stone in range(stones):
            a, b = pi * (stone + 0.03) / stones, pi * (stone + 0.97) / stones
            outer = radius + width * (1.25 if stone % 2 == 0 else 1)
            corners = ((radius, a), (outer, a), (outer, b), (radius, b))
            self.prism(node, [(x + r * cos(t), y + r * sin(t)) for r, t in corners], back, front)

    def foliage(self, node, at, reach, leaves, size):
        for _ in range(leaves):
            centre = [c + r * (between(-1, 1) + between(-1, 1)) / 2 for c, r in zip(at, reach)]
            a, b = ([between(-size, size) * scale for _ in range(3)] for scale in (1, 0.7))
            corners = ((1, 0), (0, 1), (-1, 0), (0, -1))
            self.face(node, [tuple(c + i * p + j * q for c, p, q in zip(centre, a, b)) for i, j in corners])

    def save(self, name):
        tables, faces = {"v": {}, "vt": {}}, []

        def index(kind, numbers):
            text = " ".join(f"{round(number, 3) + 0.0:g}" for number in numbers)
            return str(tables[kind].setdefault(text, len(tables[kind]) + 1))

        for node, polygons in self.nodes.items():
            faces.append(f"o {node}")
            for points, uvs in polygons:
                corners = [index("v", p) + ("/" + index("vt", uvs[i]) if uvs else "") for i, p in enumerate(points)]
                faces.append("f " + " ".join(corners))
        lines = [f"{kind} {text}" for kind, table in tables.items() for text in table]
        (FOLDER / name).write_text("\n".join(["# Written by tools/models.py.", *lines, *faces, ""]), newline="\n")


def window(m, x, y, height, lit, flowers):
    m.panel("lit" if lit else "glass", x, y, 0.02, 0.8, height)
    m.box("stone", (x, y - 0.05, 0.09), (1.1, 0.1, 0.2))
    m.box("stone", (x, y + height + 0.08, 0.05), (1.1, 0.16, 0.14))
    for side in (-1, 1):
        m.box("timber", (x + side * 0.62, y + height / 2, 0.04), (0.42, height, 0.06), grain=True)
        m.panel("shutters", x + side * 0.62, y, 0.08, 0.43, height)
    if flowers:
        m.box("timber", (x, y - 0.04, 0.3), (0.95, 0.18, 0.2), grain=True)
        m.foliage("leaves", (x, y + 0.02, 0.38), (0.6, 0.36, 0.2), 130, 0.08)
        m.foliage("flowers", (x, y + 0.14, 0.46), (0.6, 0.25, 0.18), 70, 0.05)


def house(name, storeys):
    m, eaves = Model(), 3.7 + 2.7 * (storeys - 1)
    m.prism("walls", [(-3, 0), (3, 0), (3, eaves), (-3, eaves)], -6, 0)
    for side in (-1, 1):
        gable = [(3 * side, eaves + 0.002, -3 + 3 * side), (3 * side, eaves + 0.002, -3 - 3 * side), (3 * side, eaves + 1.25, -3)]
        m.face("walls", gable, [(-side * z, y) for _, y, z in gable])
        m.box("roof", (0, eaves + 0.6, -3 + 1.8 * side), (6.3, 0.1, 3.9), pitch=0.39 * side)
        for course in range(int(eaves / 0.8)):
            m.box("stone", (side * 2.78, 1.1 + 0.72 * course, 0), (0.42, 0.34, 0.07))
    m.box("walls", (1.8, eaves + 1.2, -1.4), (0.6, 1.6, 0.6))
    m.box("roof", (1.8, eaves + 2.05, -1.4), (0.8, 0.1, 0.8))
    m.box("stone", (0.85, 0.4, 0), (4.28, 0.8, 0.12))
    m.box("stone", (0, 3.3, 0.02), (5.98, 0.14, 0.16))
    for rafter in range(11):
        m.box("timber", (0.56 * rafter - 2.8, eaves - 0.08, 0.25), (0.1, 0.13, 0.6), pitch=0.39, grain=True)
    door = [(-2 + 0.56 * cos(pi * step / 8), 1.9 + 0.56 * sin(pi * step / 8)) for step in range(9)]
    m.prism("timber", [(-2.56, 0), (-1.44, 0), *door], -0.1, 0.03)
    m.arch("stone", -2, 1.9, 0.55, 0.22, -0.1, 0.1)
    for side in (-1, 1):
        m.box("stone", (-2 + 0.67 * side, 0.95, 0.02), (0.24, 1.89, 0.16))
    m.box("stone", (-2, 0.06, 0.15), (1.5, 0.12, 0.4))
    window(m, 1.1, 1.15, 1.2, True, False)
    for storey in range(1, storeys):
        for column in (-1, 1):
            odd = (storey + storeys + (column > 0)) % 2 == 0
            window(m, 1.35 * column, 1.4 + 2.7 * storey, 1.4, odd, not odd or storey == 1)
    m.foliage("leaves", (2.75, 2.6, 0.14), (0.5, 2.6, 0.14), 420, 0.11)
    m.save(name)


def gate():
    m = Model()
    opening = [(-2.3 * cos(pi * step / 16), 3.6 + 2.3 * sin(pi * step / 16)) for step in range(17)]
    m.prism("walls", [(-9, 0), (-2.3, 0), *opening, (2.3, 0), (9, 0), (9, 7.6), (-9, 7.6)], -1.6, 0)
    m.arch("stone", 0, 3.6, 2.25, 0.6, -1.7, 0.12, 15)
    m.box("stone", (0, 7.6, -0.8), (18, 0.25, 2))
    for merlon in range(14):
        m.box("walls", (1.3 * merlon - 8.45, 8.1, -0.2), (0.75, 0.8, 0.4))
    x, z = -3.6, -4
    m.box("walls", (x, 7.5, z), (3.4, 15, 3.4))
    for y in (11.5, 15, 18.2):
        m.box("stone", (x, y, z), (3.9, 0.3, 3.9))
    for dx in (-1.35, 0, 1.35):
        for dz in (-1.35, 1.35):
            m.box("walls", (x + dx, 16.6, z + dz), (0.3 + abs(dx) * 0.25, 3, 0.6))
    dome = [(1.6, 0), (1.75, 0.6), (1.6, 1.3), (1.15, 2), (0.5, 2.55), (0.12, 3.1), (0, 4.6)]
    m.lathe("dome", (x, 18.35, z), dome, 16)
    m.save("gate.obj")


def stall():
    m = Model()
    for x in (-1.45, 1.45):
        m.box("frame", (x, 1.62, 0.1), (0.07, 3.24, 0.07), grain=True)
        m.box("frame", (x, 1.08, 1.86), (0.06, 2.16, 0.06), grain=True)
        m.box("frame", (x * 0.93, 1.97, 1.88), (0.2, 0.015, 0.015))
    m.box("frame", (0, 3.22, 0.08), (3.1, 0.06, 0.06), grain=True)
    m.box("frame", (0, 2.16, 1.86), (3.1, 0.05, 0.05), grain=True)
    m.box("frame", (0, 0.78, 1.5), (2.86, 0.05, 1), grain=True)
    for plank in range(4):
        m.box("frame", (0, 0.12 + 0.18 * plank, 1.93), (2.82, 0.155, 0.025), grain=True)
        for x in (-1.41, 1.41):
            m.box("frame", (x, 0.12 + 0.18 * plank, 1.48), (0.025, 0.155, 0.85), grain=True)
    # Goods stand on the counter, about their own origins.
    m.box("tray", (0, 0.12, 0), (0.8, 0.02, 0.7), pitch=0.3, grain=True)
    for side in (-1, 1):
        m.box("tray", (0.4 * side, 0.16, 0.01), (0.02, 0.11, 0.72), pitch=0.3, grain=True)
        m.box("tray", (0, 0.16 - 0.105 * side, 0.01 + 0.34 * side), (0.8, 0.11, 0.02), pitch=0.3, grain=True)
    for layer, (across, deep) in enumerate(((6, 5), (5, 4), (2, 1))):
        for i in range(across):
            for j in range(deep):
                x, z = 0.125 * (i - across / 2 + 0.5), 0.125 * (j - deep / 2 + 0.5)
                at = (x + between(-0.012, 0.012), 0.2 + 0.085 * layer - 0.3 * z + between(0, 0.015), z + 0.03 * layer)
                m.ball("fruit", at, between(0.055, 0.066), mapped=False)
    jar = [(0, 0), (0.16, 0), (0.27, 0.2), (0.34, 0.45), (0.32, 0.65), (0.2, 0.82), (0.13, 0.9), (0.18, 1), (0.13, 1), (0, 0.8)]
    for x, z, size in ((-0.22, -0.15, 0.55), (0.2, -0.1, 0.42), (-0.02, 0.22, 0.3), (0.3, 0.26, 0.22), (-0.3, 0.25, 0.24)):
        m.lathe("pots", (x, 0, z), [(r * size, y * size) for r, y in jar], 14)
    m.lathe("urn", (0, 0, 0), [(r * 0.85, y * 0.7) for r, y in jar], 16)
    m.foliage("shrub", (0, 1.15, 0), (0.5, 0.65, 0.5), 600, 0.08)
    m.lathe("barrel", (0, 0, 0), [(0, 0), (0.26, 0), (0.31, 0.2), (0.33, 0.42), (0.31, 0.64), (0.26, 0.84), (0.24, 0.84), (0, 0.8)], 18)
    for y, low, high in ((0.06, 0.281, 0.293), (0.24, 0.32, 0.324), (0.55, 0.324, 0.32), (0.73, 0.293, 0.281)):
        m.lathe("hoops", (0, y, 0), [(low, 0), (high, 0.05)], 18)
    m.save("stall.obj")


def awning():
    """It is made with its sag, since a flat sheet between two rails is a drum. Its top edge is the origin."""
    m, columns = Model(), 20
    profile = [(-1.05 * t - 0.5 * t * (1 - t), 1.82 * t) for t in (row / 12 for row in range(13))]
    profile += [(-1.05 - 0.1 * row, 1.82 + 0.015 * row) for row in (1, 2, 3)]
    along = [0]
    for (y, z), (b, c) in zip(profile, profile[1:]):
        along.append(along[-1] + hypot(b - y, c - z))
    for row in range(len(profile) - 1):
        for column in range(columns):
            corners = [(column, row), (column, row + 1), (column + 1, row + 1), (column + 1, row)]
            points = [(3 * c / columns - 1.5, *profile[r]) for c, r in corners]
            m.face("awning", points, [(c / columns, 1 - along[r] / along[-1]) for c, r in corners])
    m.save("awning.obj")


def lanterns():
    m = Model()
    m.ball("lantern", (0, 0, 0), 0.1, 12, 8, squash=1.1)
    sag = [(x, -0.7 * (1 - (x / 4.2) ** 2)) for x in (0.3 * step - 4.2 for step in range(29))]
    m.prism("wire", [(x, y - 0.005) for x, y in sag] + [(x, y + 0.005) for x, y in sag[::-1]], -0.005, 0.005)
    for x in (0.56 * (step - 6.5) for step in range(14)):
        m.lathe("wire", (x, -0.7 * (1 - (x / 4.2) ** 2), 0), [(0.04, -0.085), (0.035, -0.06), (0.005, -0.055), (0.005, 0)], 6)
    m.save("lanterns.obj")


def stand():
    m = Model()
    for x in (-1.66, 1.66):
        m.box("stand", (x, 1.44, 0), (0.09, 2.88, 0.09), grain=True)
        m.box("stand", (x, 0.045, 0), (0.11, 0.09, 0.9))
        for side in (-1, 1):
            m.box("stand", (x, 0.3, -0.19 * side), (0.05, 0.6, 0.05), pitch=0.62 * side, grain=True)
    m.save("stand.obj")


def rock():
    m = Model()
    m.ball("rock", (0, 0, 0), 1, 9, 6, squash=0.65, rough=0.22)
    m.save("rock.obj")


house("tall_house.obj", 3)
house("low_house.obj", 2)
gate()
stall()
awning()
lanterns()
stand()
rock()
