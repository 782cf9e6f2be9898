"""The declarations in rules/onnx/operators, held against ONNX's own schemas in every opset that the package has."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import defs, helper

FOLDER = Path(__file__).resolve().parents[2] / "rules/onnx/operators"
VERSIONS = r"(?:\s*since (?P<since>\d+))?(?:\s*until (?P<until>\d+))?"
SIGNATURE = re.compile(
    rf"^op (?P<names>[\w| ]+)\((?P<operands>[^)]*)\)(?: \{{(?P<attributes>[^}}]*)\}})?{VERSIONS}", re.M
)
PART = re.compile(rf"(?P<name>\w+)(?P<mark>\?|\.\.\.)?(?:: (?P<sort>\S+))?(?: = (?P<default>.+?))?{VERSIONS}")
MARKS = {"Single": None, "Optional": "?", "Variadic": "..."}
SORTS = {"INT": "int", "FLOAT": "float", "STRING": "string", "TENSOR": "tensor", "GRAPH": "graph"}
SORTS |= {f"{kind}S": f"[{sort}]" for kind, sort in SORTS.items()} | {"SPARSE_TENSOR": "tensor", "TYPE_PROTO": "type"}
TYPES = {"bool": "bool", "u8": "uint8", "i32": "int32", "i64": "int64", "f32": "float"}
# Their formulas give an absent one its meaning, or they matter to none.
WITHOUT_DEFAULT = {("Clip", "min"), ("Clip", "max"), ("Pad", "value"), ("Dropout", "ratio"), ("RNN", "activations")}
# The schemas of the first opsets leave it to a runtime to ask for one, and later ones offer a choice for the other.
UNLIKE_IN_NEED = {("Reshape", "shape"), ("Constant", "value")}
NEWEST = defs.onnx_opset_version()
# The first is a hint of the first opsets, which leaves a node undeclared. Opset 25 gained the others after its release.
ONE_SIDED = {"consumed_inputs"} | ({"left_window_size", "right_window_size"} if NEWEST <= 26 else set())


def covers(found, opset):
    return int(found["since"] or 1) <= opset < int(found["until"] or opset + 1)


def parts(text, opset):
    """The operands or attributes that the opset has. A comma inside brackets separates none."""
    items = re.findall(r"(?:[^,(\[]|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])+", text or "")
    found = [PART.fullmatch(" ".join(item.split())) for item in items]
    return [part for part in found if covers(part, opset)]


@dataclass
class Declaration:
    name: str
    opset: int
    operands: list
    attributes: dict

    def __str__(self):
        return f"{self.name} in opset {self.opset}"


def declarations():
    text = "".join(file.read_text() for file in sorted(FOLDER.glob("*.rules")))
    signatures = list(SIGNATURE.finditer(text))
    assert len(signatures) == len(re.findall(r"^op ", text, re.M))
    for signature in signatures:
        for name in signature["names"].split(" | "):
            for opset in (opset for opset in range(1, NEWEST + 1) if covers(signature, opset)):
                attributes = {part["name"]: part for part in parts(signature["attributes"], opset)}
                yield Declaration(name, opset, parts(signature["operands"], opset), attributes)


def stated_default(text, opset):
    """None for one that depends on the operands, which schemas give only in prose."""
    if choice := re.fullmatch(r"\(if opset < (\d+) then (.+) else (.+)\)", text):
        text = choice[2] if opset < int(choice[1]) else choice[3]
    return json.loads(text) if re.match(r'["\[\d-]', text) else None


def comparable(value):
    if isinstance(value, bytes):
        return value.decode()
    return value if value is None or isinstance(value, str) else np.float32(value).tolist()


def operand_faults(declaration, schema):
    ours, theirs = [part["mark"] for part in declaration.operands], [MARKS[item.option.name] for item in schema.inputs]
    if ours != theirs:
        yield f"operands are {theirs}, not {ours}"
    allowed = {constraint.type_param_str: constraint.allowed_type_strs for constraint in schema.type_constraints}
    for part, operand in zip(declaration.operands, schema.inputs):
        if part["sort"] and f"tensor({TYPES[part['sort']]})" not in allowed.get(operand.type_str, [operand.type_str]):
            yield f"{part['name']} cannot be {part['sort']}"


def attribute_faults(declaration, schema):
    for name in (declaration.attributes.keys() ^ schema.attributes.keys()) - ONE_SIDED:
        yield f"only one side has {name}"
    for name in declaration.attributes.keys() & schema.attributes.keys():
        part, attribute = declaration.attributes[name], schema.attributes[name]
        if part["sort"] != SORTS[attribute.type.name]:
            yield f"{name} is {attribute.type.name}"
        is_required = not part["mark"] and not part["default"]
        if attribute.required != is_required and (declaration.name, name) not in UNLIKE_IN_NEED:
            yield f"{name} is {'required' if attribute.required else 'optional'}"
        if (declaration.name, name) in WITHOUT_DEFAULT:
            continue
        ours = part["default"] and stated_default(part["default"], declaration.opset)
        theirs = helper.get_attribute_value(attribute.default_value) if attribute.default_value.name else None
        if comparable(ours) != comparable(theirs):
            yield f"{name} defaults to {theirs}, not {ours}"


def faults(declaration):
    if not defs.has(declaration.name, declaration.opset):
        return ["the opset lacks it"]
    schema = defs.get_schema(declaration.name, declaration.opset)
    return [*operand_faults(declaration, schema), *attribute_faults(declaration, schema)]


def test_declarations_agree_with_the_schemas():
    found = [f"{each}: {fault}" for each in declarations() for fault in faults(each)]
    assert not found, "\n".join(found)


def test_every_operator_is_declared_in_every_opset():
    declared = {(each.name, each.opset) for each in declarations()}
    names = {schema.name for schema in defs.get_all_schemas_with_history() if schema.domain == ""}
    # Before opset 7 broadcasting worked differently, and some of those versions are left alone.
    existing = {(name, opset) for name in names for opset in range(7, NEWEST + 1) if defs.has(name, opset)}
    assert {pair for pair in existing if not defs.get_schema(*pair).deprecated} - declared == set()
