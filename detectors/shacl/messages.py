"""Describe a validation result, by its shape's own message or else by its constraint."""

import re
from collections.abc import Callable

from detectors.catalog import rules as rule_templates
from detectors.catalog import shacl as templates
from detectors.graph.labels import derive_name, to_sentence_case
from detectors.graph.term_lookup import NameLookup
from detectors.graph.terms import get_lexical_form, is_literal, split_literal
from detectors.messages import Message
from detectors.rules.messages import describe_datatype, format_property_name, limit_alternatives
from detectors.rules.shape_nodes import SH, sh
from detectors.shacl.languages import sort_by_language
from detectors.shacl.results import ValidationResult
from detectors.shacl.shapes_graph import ShapesGraph


def get_parameter_name(result: ValidationResult) -> str:
    """Return the local name of the parameter of the Core component of `result`: `minCount`."""
    name = result.component.removesuffix("ConstraintComponent")
    return name[:1].lower() + name[1:]


def create_describer(
    shapes: ShapesGraph, get_name: NameLookup
) -> Callable[[ValidationResult], Message]:
    """Return a function that describes results of `shapes`, and reuses equal messages."""
    messages: dict[tuple[str | None, ...], Message] = {}

    def describe(result: ValidationResult) -> Message:
        value = result.value or ""
        suffix = value.rpartition('"')[2] if is_literal(value) else None
        key = (result.shape, result.component, result.path, result.message, suffix)
        if key not in messages:
            messages[key] = _describe_result(result, shapes, get_name)
        return messages[key]

    return describe


def _describe_result(
    result: ValidationResult, shapes: ShapesGraph, get_name: NameLookup
) -> Message:
    root_messages = sort_by_language(shapes.get_objects(result.root, sh("message")))
    if text := result.message or next(map(get_lexical_form, root_messages), ""):
        return templates.STATED(text=text)
    steps = re.findall("<[^>]*>", result.path or "")
    path_name = " → ".join(format_property_name(get_name(step)) for step in steps)
    subject = templates.FOCUS_PROPERTY(property=path_name) if steps else templates.FOCUS_NODE()
    parameter = get_parameter_name(result)
    arguments = shapes.get_objects(result.shape, sh(parameter))
    terms = [item for term in arguments for item in shapes.get_list_items(term) or [term]]
    if terms and parameter == "datatype":
        return _describe_datatype_result(subject, result.value or "", terms)
    if terms and (template := templates.COUNT_CONSTRAINTS.get(parameter)):
        return template(subject=subject, count=int(get_lexical_form(terms[0])))
    if terms and (template := templates.VALUE_CONSTRAINTS.get(parameter)):
        values = limit_alternatives(_describe_argument(parameter, term, get_name) for term in terms)
        return template(subject=subject, values=values)
    titles = sort_by_language(shapes.get_objects(result.root, sh("name"))) or [result.root]
    return templates.OTHER_CONSTRAINT(subject=subject, shape=get_name(titles[0]))


def _describe_argument(parameter: str, term: str, get_name: NameLookup) -> Message | str:
    if parameter == "class":
        return rule_templates.CLASS_INSTANCE(class_name=to_sentence_case(get_name(term)))
    if parameter == "nodeKind":
        return templates.NODE_KINDS[get_lexical_form(term).removeprefix(SH)]()
    return get_name(term)


def _describe_datatype_result(subject: Message, value: str, datatypes: list[str]) -> Message:
    """Name the actual datatype too, since `value` may look right and have only the wrong one."""
    expected = limit_alternatives(map(describe_datatype, datatypes))
    datatype = split_literal(value).datatype if is_literal(value) else None
    if datatype in datatypes:
        return templates.ILL_TYPED(subject=subject, expected=expected)
    if datatype is None:
        actual = templates.LINK()
    elif datatype in rule_templates.DATATYPES:
        actual = describe_datatype(datatype)
    else:
        actual = rule_templates.QUOTED_VALUE(value=to_sentence_case(derive_name(datatype)))
    return templates.WRONG_DATATYPE(subject=subject, actual=actual, expected=expected)
