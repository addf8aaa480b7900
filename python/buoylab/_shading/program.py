"""A shader's functions, structs and globals. Each is worked out when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from .._base import checks
from . import advice, textures
from .code import Code, Place, Value
from .errors import Mistake
from .paths import CodePath
from .source import Source, read
from .statements import Statements
from .tree import OTHER_FIELDS, Function, Node, Struct, Variable
from .types import SAMPLER, TEXTURE, TEXTURE_ARRAY, UNKNOWN, Type, array_of, built_in, vector
from .uniforms import MAX_NUMBERS, Uniforms

_GIVEN = {"uniform", "attribute", "in", "buffer"}  # the qualifiers of GLSL's inputs


class Program:
    """`variables` are the globals; by default, all that are declared outside any function.

    Attributes:
        inputs: the globals that the caller provides, such as the time.
        fallback: gives a value to an input that has none, or None.
        used: the parameters that have been asked for.
    """

    def __init__(
        self,
        source: Source,
        uniforms: Uniforms,
        precision: str,
        variables: Sequence[Variable] | None = None,
        *,
        is_lenient: bool = False,
    ) -> None:
        self.unit = unit = read(source)
        self.uniforms = uniforms
        self.code = Code(precision, source.is_glsl)
        self.is_lenient = is_lenient
        self.zeroes_variables = source.language == "glsl"
        self.rolled: set[Node] = set()
        self.inputs: dict[str, Place | Value] = {
            "true": self.code.scalar("bool", 1),
            "false": self.code.scalar("bool", 0),
        }
        self.fallback: Callable[[Variable, Type], Value | None] = lambda node, kind: None
        self.used: set[str] = set()
        self.declarations: dict[str, Variable] = {}
        for variable in _variables_in(unit.own.outermost) if variables is None else variables:
            if variable.text.startswith("gl_") and source.is_glsl:  # A built-in is declared again.
                continue
            if self.declarations.setdefault(variable.text, variable) is not variable:
                raise Mistake(variable.line, f"{variable.text} is declared twice")
        self.functions = list(unit.own.functions)
        self._of_engine = {each.text: each for each in _variables_in(unit.engine.outermost)}
        self._structs = {each.text: each for each in (*unit.engine.structs, *unit.own.structs)}
        self._types: dict[str, Type] = {}
        self._places: dict[Variable | str, Place] = {}
        self._open: set[Node] = set()
        self._reserved: dict[Variable, int] = {}

    def names(self) -> list[str]:
        return [*self.declarations, *self.uniforms.values, *self._of_engine, *self._structs]

    def function_names(self) -> list[str]:
        return [each.text for each in (*self.functions, *self.unit.engine.functions)]

    def overloads(self, owner: str, name: str) -> list[Function]:
        for functions in (self.functions, self.unit.engine.functions, self.unit.own.prototypes):
            if found := [each for each in functions if each.text == name and each.owner == owner]:
                return found
        return []

    def define(self, node: Function | Struct) -> None:
        """Adds a struct that is declared inside a function, or one of its methods."""
        if isinstance(node, Struct) and self._structs.get(node.text) is not node:
            self._structs[node.text] = node
            self._types.pop(node.text, None)
        elif isinstance(node, Function) and node not in self.functions:
            self.functions.append(node)

    @contextmanager
    def _working_on(self, node: Node, line: int) -> Iterator[None]:
        if node in self._open:
            raise Mistake(line, f"{node.text} depends on itself, which a shader may not")
        self._open.add(node)
        try:
            yield
        finally:
            self._open.remove(node)

    def call(self, function: Function, arguments: Sequence[Value]) -> tuple[Value, list[Value]]:
        """A call that cannot be followed leaves unknown every global that it may have changed."""
        code = self.code
        code.count(4 + len(code.paths.now.memory) // 16)
        line, before = code.line, code.paths.copy()
        try:
            with self._working_on(function, line):
                return Statements(self, function.owner).function(function, arguments)
        except Mistake as mistake:
            code.paths.now = before
            self._spoil_globals(function, mistake, set())
            raise
        finally:
            code.line = line

    def _spoil_globals(self, function: Function, cause: Mistake, seen: set[Function]) -> None:
        seen.add(function)
        for name in function.mentions if self.is_lenient else ():
            for callee in set(self.overloads("", name)) - seen:
                self._spoil_globals(callee, cause, seen)
            node = self.declarations.get(name) or self._of_engine.get(name)
            if node is not None and self._is_writable(node):
                place = self._place_of(node, 0)
                self.code.store(place, self.code.unknown(cause))

    def named_type(self, name: str, line: int) -> Type:
        if kind := built_in(name, self.code.is_glsl):
            return kind
        if name not in self._structs:
            known = [*self._structs, "float", "float3"]
            raise Mistake(line, advice.unknown("type", name, known, is_glsl=self.code.is_glsl))
        if name not in self._types:
            struct = self._structs[name]
            with self._working_on(struct, line):
                fields = tuple((one.text, self.declared_type(one)) for one in struct.fields)
            self._types[name] = Type(name, fields=fields)
            if self._types[name].size > MAX_NUMBERS:
                raise Mistake(struct.line, f"a struct must hold at most {MAX_NUMBERS:,} numbers")
        return self._types[name]

    def fields_of(self, kind: Type) -> tuple[Variable, ...]:
        return self._structs[kind.base].fields if kind.fields else ()

    def declared_type(
        self, node: Variable | Function, whole: Callable[[Node], int] | None = None
    ) -> Type:
        """`whole` gives an array's length, where that may be a local constant."""
        name = node.type_name
        is_known = built_in(name, self.code.is_glsl) or name in self._structs
        if name == OTHER_FIELDS or (self.is_lenient and not is_known):
            return UNKNOWN
        kind = self.named_type(name, node.line)
        lengths = [(whole or Statements(self).known_whole)(each) for each in node.children]
        for length in reversed(lengths):
            kind = array_of(kind, length)
        if min(lengths, default=1) < 1 or kind.size > MAX_NUMBERS:
            raise Mistake(node.line, f"an array must hold from 1 to {MAX_NUMBERS:,} numbers")
        return kind

    def reserve(self, node: Variable, kind: Type) -> None:
        if node not in self._reserved and kind.size > 16:
            self._reserved[node] = kind.size
            if sum(self._reserved.values()) > MAX_NUMBERS:
                raise Mistake(node.line, f"the arrays hold over {MAX_NUMBERS:,} numbers")

    def variable(self, name: str, line: int) -> Place | Value | None:
        if name in self.inputs:
            return self.inputs[name]
        is_ours = line == 0 and name in self._of_engine  # A library sees its own names first.
        node = None if is_ours else self.declarations.get(name)
        if node is None and name in self.uniforms.values and not is_ours:
            if name not in self._places:
                value = self.parameter(name, self.uniforms.undeclared_type(name))
                self._places[name] = self.code.variable(value, is_writable=not value.type.item)
            return self._places[name]
        if node := node or self._of_engine.get(name):
            return self._place_of(node, line)
        if name.endswith("Sampler") and name.removesuffix("Sampler") in self.uniforms.textures:
            return textures.handle(self.code, SAMPLER, "")  # Unreal gives each texture one.
        if name.startswith("sampler_") and not self.code.is_glsl:  # Unity's includes declare some.
            return textures.handle(self.code, SAMPLER, name)
        return None

    def parameter(self, name: str, kind: Type, node: Variable | None = None) -> Value:
        self.used.add(name)
        # A material's vector has four numbers, however many the program declares.
        is_vector = len(self.unit.properties.get(name) or ()) > 1 and kind.is_numeric
        if is_vector and np.shape(self.uniforms.values[name]) == (4,):
            return self.code.convert(self.uniforms.value(self.code, name, vector("float", 4)), kind)
        return self.uniforms.value(self.code, name, kind, node)

    def is_input(self, node: Variable) -> bool:
        """Whether the game gives a global its value."""
        return (
            bool(node.qualifiers & _GIVEN) if self.code.is_glsl else "static" not in node.qualifiers
        )

    def _is_writable(self, node: Variable) -> bool:
        return "const" not in node.qualifiers and not self.is_input(node)

    def _place_of(self, node: Variable, line: int) -> Place:
        if node not in self._places:
            code = self.code
            outer, outer_line = code.paths.now, code.line
            code.paths.now, code.line = CodePath(code.graph.true, {}), node.line or code.line
            try:
                with self._working_on(node, line):
                    value = self._first_value(node)
            finally:
                code.paths.now, code.line = outer, outer_line
            self.reserve(node, value.type)
            self._places[node] = code.variable(value, is_writable=self._is_writable(node))
        return self._places[node]

    def _first_value(self, node: Variable) -> Value:
        code, name = self.code, node.text
        if not self.is_input(node):
            kind, value = Statements(self).declared(node)
            is_zeroed = self.zeroes_variables or not code.is_glsl
            return value or (code.zeros if is_zeroed and node.line else code.without_value)(kind)
        if name in self.uniforms.values:
            return self.parameter(name, self.declared_type(node), node)
        kind, value = Statements(self).declared(node)
        if kind == SAMPLER:
            return textures.handle(code, kind, name)
        if found := self._of_material(name, kind) or value or self.fallback(node, kind):
            return found
        if kind.fields and self.code.is_glsl:  # Each member of a block goes by its own name.
            members = (replace(each, qualifiers=node.qualifiers) for each in self.fields_of(kind))
            values = [code.load(self.inputs.get(m.text) or self._first_value(m)) for m in members]
            return Value(kind, tuple(part for each in values for part in each.parts))
        what = "an image's path or an array" if kind in (TEXTURE, TEXTURE_ARRAY) else "it"
        hint = ", or name it in time=" if kind.bases == ("float",) and self.is_lenient else ""
        cause = Mistake(node.line, f"{name} has no value; give {what} in parameters{hint}")
        return code.unknown(cause, kind)

    def _of_material(self, name: str, kind: Type) -> Value | None:
        """What Unity gives a uniform: its property's default, or a texture's tiling or size."""
        numbers = self.unit.properties.get(name)
        texture, _, suffix = name.rpartition("_")
        if suffix == "ST" and texture in {*self.unit.properties, *self.uniforms.values}:
            numbers = 1, 1, 0, 0
        elif suffix == "TexelSize" and texture in self.uniforms.values:
            place = self.variable(texture, 1)
            found = place and self.code.load(place).parts[0].detail
            if isinstance(found, textures.Texture):
                _, height, width, _ = found.texels.shape
                numbers = 1 / width, 1 / height, width, height
        if not numbers or not kind.is_numeric or len(kind.shape) > 1:
            return None
        padded = (*numbers, 0, 0, 0)[:4] if len(numbers) != 3 else (*numbers, 1)
        given = Value(vector("float", 4), tuple(map(self.code.graph.real, padded)))
        return self.code.convert(given, kind)

    def check_parameters_are_used(self) -> None:
        """A misspelled parameter would leave the shader's default in force."""
        inputs = [name for name, node in self.declarations.items() if self.is_input(node)]
        for name in self.uniforms.values:
            if name in self.declarations and name not in inputs:
                what = "no uniform" if self.code.is_glsl else "static"
                line = self.declarations[name].line
                raise Mistake(line, f"{name} is {what}, so it cannot be given in parameters")
            is_read = name in self.unit.free_names
            if not is_read and name not in {*self.used, *inputs, *self.unit.properties}:
                hint = checks.suggestion(name, inputs)
                raise Mistake(0, f"the shader has no input {name!r}, which is in parameters.{hint}")


def _variables_in(nodes: Sequence[Node]) -> list[Variable]:
    return [node for node in nodes if isinstance(node, Variable)]
