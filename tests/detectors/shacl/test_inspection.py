import re

import pytest

from detectors.errors import InputError

CAR = ":a a :Car; :seats 4 ."
COMPONENT = ":C a sh:ConstraintComponent; sh:parameter [ sh:path :limit ]"


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("sh:property [ sh:path :p; sh:mincount 1 ]", "Did you mean sh:minCount?"),
        ("sh:property [ sh:path :p; sh:maxLenght 1 ]", "[ sh:path <http://example.org/p> ] in <"),
        (
            "sh:property [ sh:path :p; sh:value 1 ]",
            "no effect on a shape. Did you mean sh:hasValue",
        ),
        ("sh:property [ sh:path [ sh:inversepath :p ] ]", "Did you mean sh:inversePath?"),
        ("sh:or ( [ sh:clas :Van ] )", "Did you mean sh:class?"),
        ("a sh:Nodeshape", "Did you mean sh:NodeShape?"),
        ("sh:severity sh:Warn", "Did you mean sh:Warning?"),
        ("sh:nodeKind sh:Iri", "Did you mean sh:IRI?"),
        ("<https://www.w3.org/ns/shacl#class> :Van", "is not in SHACL's namespace"),
        ("sh:class :Car . :T sh:targetclass :Car; sh:class :Van", "Did you mean sh:targetClass?"),
        ("sh:property [ sh:minCount 1 ]", "has no sh:path"),
        ("sh:property :Undefined", "sh:property <http://example.org/Undefined> has no sh:path"),
        ("sh:minCount 1", "sh:minCount needs a sh:path"),
        ("sh:property [ sh:path :seats, :p; sh:minCount 1 ]", "sh:path takes one value, got 2"),
        ("sh:property [ sh:path :p; sh:qualifiedMinCount 1 ]", "only together"),
        ('sh:closed "yes"', "must be true or false"),
        ('sh:targetClass "Van"', "must be an IRI"),
        ('sh:js [ sh:jsFunctionName "f" ]', "sh:js is not supported"),
        ("sh:property [ sh:path :p; sh:reificationRequired true ]", "sh:reificationRequired is"),
        ("sh:target [ a :TargetType; :class :Car ]", "sh:SPARQLTargetType"),
        ('sh:target [ a sh:SPARQLTarget; sh:select "SELEC" ]', "cannot be used"),
        ("sh:entailment <http://www.w3.org/ns/entailment/OWL-Direct>", "OWL-Direct> is not"),
        ("sh:property [ sh:path :p; dash:nonRecursive true ]", "dash:nonRecursive is not"),
        ("sh:node dash:ListShape", "dash:ListShape: this shape is not defined"),
        (r'sh:pattern "\\bcar"', r"XPath has no escape \b"),
        ("""sh:sparql [ sh:select "SELECT $this { FILTER REGEX('a', '(?=a)') }" ]""", "lookaround"),
        (f":limit 1 . {COMPONENT}; sh:validator [ a sh:JSValidator ]", "has no SPARQL"),
        (f':limit 1, 2 . {COMPONENT}; sh:validator [ sh:ask "ASK {{}}" ]', "several values"),
    ],
)
def test_a_feature_that_would_be_skipped_is_refused_by_name(validate_turtle, constraint, expected):
    with pytest.raises(InputError, match=re.escape(expected)):
        validate_turtle(CAR, f":S sh:targetClass :Car; {constraint} .")


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ("", "is empty"),
        (":a :b :c .", "holds no SHACL"),
        (":S sh:targetClass :Car .\n:T sh:path .", "line 3"),
        (":S a sh:NodeShape; sh:class :Van .", "No shape has a target"),
    ],
)
def test_shapes_that_check_nothing_are_refused(validate_turtle, shapes, expected):
    with pytest.raises(InputError, match=expected):
        validate_turtle(CAR, shapes)


@pytest.mark.parametrize(
    "addition",
    [
        ":T sh:deactivated true; sh:targetClass :Car; sh:node [ sh:js [] ] .",
        ':S sh:name "Car"; sh:order 1; sh:group :G; :note "x" . :G a sh:PropertyGroup .',
        ":S sh:property [ sh:path :seats; dash:editor :Editor; dash:symmetric false ] .",
        f"{COMPONENT}; sh:validator [ a sh:JSValidator ] .",
    ],
)
def test_annotations_and_unused_features_are_accepted(validate_turtle, addition):
    report = validate_turtle(CAR, f":S sh:targetClass :Car; sh:class :Car . {addition}")
    assert (report.conforms, report.warnings) == (True, [])


def test_an_undefined_shape_is_a_warning(validate_turtle):
    [warning] = validate_turtle(CAR, ":S sh:targetClass :Car; sh:node :Typo .").warnings
    assert "Typo>: this shape is not defined" in warning
