"""The fake must not know anything that Maya does not: all of its names are in Maya's stubs."""

import ast
import importlib
import inspect
import os
import unittest
from pathlib import Path

from linked import FAKE, PLUGIN, cmds

STUBS = Path(os.environ.get("MAYA_STUBS", "unset MAYA_STUBS: run scripts/test-python maya"))
API = ("OpenMaya", "api.OpenMaya", "api.OpenMayaAnim", "api.OpenMayaRender", "api.OpenMayaUI")


def parsed(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def public(names):
    return {name for name in names if not name.startswith("_")}


def stub_classes():
    """The names in each class of each module, with those that it inherits."""
    classes = {
        (module, node.name): node
        for module in API
        for node in parsed(STUBS / (module.replace(".", "/") + ".pyi")).body
        if isinstance(node, ast.ClassDef)
    }

    def names(module, node):
        bases = {getattr(base, "id", None) or getattr(base, "attr", None) for base in node.bases}
        own = {getattr(it, "name", None) or getattr(getattr(it, "target", None), "id", None) for it in node.body}
        return own.union(
            *(
                names(module, other)
                for (at, name), other in classes.items()
                if name in bases and ("." in at) == ("." in module)
            )
        )

    return {key: names(key[0], node) for key, node in classes.items()}


def assigned_to_self(kind):
    for node in parsed(Path(inspect.getfile(kind))).body:
        for it in ast.walk(node) if getattr(node, "name", None) == kind.__name__ else ():
            if (
                isinstance(it, ast.Attribute)
                and isinstance(it.ctx, ast.Store)
                and getattr(it.value, "id", "") == "self"
            ):
                yield it.attr


class Names(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.classes = stub_classes()

    def test_the_modules(self):
        for path in (FAKE / "maya").rglob("*.py"):
            if path.name == "__init__.py" or not path.name.startswith("_"):
                stub = STUBS / path.relative_to(FAKE / "maya")
                self.assertTrue(stub.with_suffix(".pyi").is_file() or stub.with_suffix("").is_dir(), stub)

    def test_the_classes_and_all_in_them(self):
        count = 0
        for module in API:
            for name, value in vars(importlib.import_module(f"maya.{module}")).items():
                home = getattr(value, "__module__", "")
                is_own = home == f"maya.{module}" or (module == "api.OpenMaya" and home.startswith("maya.api._"))
                if name in public([name]) and is_own:
                    members = public([*dir(value), *assigned_to_self(value)])
                    self.assertEqual(members - self.classes[module, name], set(), name)
                    count += len(members)
        self.assertGreater(count, 250)

    def test_the_commands_and_their_flags(self):
        for module, stub in (
            ("cmds", "cmds/__init__.pyi"),
            ("mel", "mel/__init__.pyi"),
            ("standalone", "standalone.pyi"),
        ):
            flags = {}
            for node in parsed(STUBS / stub).body:
                if isinstance(node, ast.FunctionDef):
                    flags.setdefault(node.name, set()).update(it.arg for it in node.args.kwonlyargs)
            for name, function in vars(importlib.import_module(f"maya.{module}")).items():
                if name in public([name]) and inspect.isfunction(function) and function.__module__.startswith("maya."):
                    self.assertIn(name, flags)
                    # A control's command is shared with others, and takes any flag. mypy checks those calls.
                    if module == "cmds" and function.__name__ == name:
                        kinds = inspect.signature(function).parameters.values()
                        own = {it.name for it in kinds if it.default is not it.empty}
                        self.assertEqual(public(own) - flags[name], set(), name)
        self.assertTrue(inspect.isfunction(cmds.polyCube))

    def test_each_method_of_the_plug_in_in_mayas_style_overrides_one_of_mayas(self):
        """mypy takes a misspelt override for a new method."""
        count = 0
        for path in (PLUGIN.parents[1] / "butai_maya").glob("*.py"):
            for node in (it for it in parsed(path).body if isinstance(it, ast.ClassDef)):
                for base in (it for it in node.bases if isinstance(it, ast.Attribute) and it.value.id == "omr"):
                    methods = {it.name for it in node.body if isinstance(it, ast.FunctionDef) and not it.name.islower()}
                    self.assertEqual(methods - self.classes["api.OpenMayaRender", base.attr], set(), node.name)
                    count += len(methods)
        self.assertGreater(count, 10)
