"""Rules on the generated universities, for timing checks and previews."""

from benchmarks.synthetic_universities import make_vocabulary_iri
from detectors import rules
from detectors.graph.terms import STRING, TYPE


def build_core_rules() -> list[rules.Rule]:
    """Return 25 rules that SHACL Core can express, on which other validators are fastest."""
    core_rules: list[rules.Rule] = []
    for class_name in ("GraduateStudent", "UndergraduateStudent"):
        target = rules.InstancesOf(make_vocabulary_iri(class_name))
        core_rules += [
            rules.Count(target, make_vocabulary_iri("telephone"), 1, 1),
            rules.Count(target, make_vocabulary_iri("name"), 1, 1),
            rules.Count(target, make_vocabulary_iri("takesCourse"), 1, 4),
            rules.Datatype(target, make_vocabulary_iri("age"), (STRING,)),
            rules.Datatype(target, make_vocabulary_iri("name"), (STRING,)),
            rules.Pattern(target, make_vocabulary_iri("age"), "^[1-5][0-9]$"),
            rules.Length(target, make_vocabulary_iri("name"), 3, 60),
            rules.Pattern(target, make_vocabulary_iri("emailAddress"), "^[^@]+@[^@]+$"),
            rules.NodeKind(target, make_vocabulary_iri("advisor"), "link"),
            rules.ValueClass(
                target, make_vocabulary_iri("memberOf"), (make_vocabulary_iri("Department"),)
            ),
            rules.BannedValue(target, make_vocabulary_iri("telephone"), '"unknown"'),
        ]
    graduates = rules.InstancesOf(make_vocabulary_iri("GraduateStudent"))
    return [
        *core_rules,
        rules.ValueClass(
            graduates, make_vocabulary_iri("takesCourse"), (make_vocabulary_iri("GraduateCourse"),)
        ),
        rules.Count(graduates, make_vocabulary_iri("advisor"), 1, 1),
        rules.Count(graduates, make_vocabulary_iri("emailAddress"), 1, 1),
    ]


def build_remaining_rules() -> list[rules.Rule]:
    target, age = (
        rules.InstancesOf(make_vocabulary_iri("GraduateStudent")),
        make_vocabulary_iri("age"),
    )
    premise = (
        rules.HasClass(make_vocabulary_iri("advisor"), make_vocabulary_iri("FullProfessor")),
        rules.InInterval(age, 22, 25),
    )
    return [
        rules.Range(target, age, 16, 60),
        rules.LessThan(target, age, make_vocabulary_iri("name")),
        rules.Determines(target, make_vocabulary_iri("memberOf"), make_vocabulary_iri("advisor")),
        rules.Implication(target, TYPE, make_vocabulary_iri("TeachingAssistant"), premise),
    ]
