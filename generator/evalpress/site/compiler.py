"""Compiling the bundled templates to leaner Python.

Jinja wraps each attribute, call and printed value in helpers that look for things the bundled
templates never use. Leaving them out saves a seventh of a cold build.
A project's own templates get Jinja's usual code.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import nodes
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.compiler import CodeGenerator, Frame

from evalpress.resources import BUNDLED, write_atomic

_TEMPLATES = str(BUNDLED / "templates")


class LeanGenerator(CodeGenerator):
    """So in a bundled template `a.b` is only ever an attribute; a key is `a["b"]`."""

    @property
    def _bundled(self) -> bool:
        return (self.filename or "").startswith(_TEMPLATES)

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        if self._bundled:
            self.writeline("from evalpress.site.text.excerpt import escaped as escape")

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        """`{{ a if b }}` prints nothing, without making and escaping an `Undefined`."""
        for child in node.nodes:
            if self._bundled and isinstance(child, nodes.CondExpr) and child.expr2 is None:
                child.expr2 = nodes.Const("")
        super().visit_Output(node, frame)

    def _output_child_to_const(self, node: nodes.Expr, frame: Frame, finalize: Any) -> str:
        """Jinja would apply a filter to a constant now, and the cache would keep its language."""
        text = super()._output_child_to_const(node, frame, finalize)
        if isinstance(node, nodes.Filter) or node.find(nodes.Filter):
            raise nodes.Impossible
        return text

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        if not self._bundled:
            super().visit_Getattr(node, frame)
            return
        self.visit(node.node, frame)
        self.write(f".{node.attr}")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if not self._bundled or forward_caller or node.dyn_args or node.dyn_kwargs:
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        self.visit(node.node, frame)
        self.write("(")
        for argument in (*node.args, *node.kwargs):
            self.visit(argument, frame)
            self.write(",")
        self.write(")")


class TemplateCache(BytecodeCache):
    """Compiled templates on disk. One that is damaged, or of other code, is compiled again."""

    def __init__(self, folder: Path, version: str) -> None:
        self._folder, self._version = folder, version.encode()

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, zlib.error):  # zlib notices damage
            version, _, code = zlib.decompress(self._path(bucket).read_bytes()).partition(b" ")
            if version == self._version:
                bucket.bytecode_from_string(code)
                self._path(bucket).touch()  # what is not used gets pruned

    def dump_bytecode(self, bucket: Bucket) -> None:
        entry = self._version + b" " + bucket.bytecode_to_string()
        write_atomic(self._path(bucket), zlib.compress(entry, 1))

    def _path(self, bucket: Bucket) -> Path:
        return self._folder / bucket.key
