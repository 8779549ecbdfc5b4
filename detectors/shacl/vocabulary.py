"""The terms of SHACL, SHACL-AF, SHACL-JS and SHACL 1.2, grouped by what the validator does."""

from detectors.rules.base import TS_NAMESPACE
from detectors.rules.shape_nodes import sh

DASH = "http://datashapes.org/dash#"
# Starts the IRI of every shape and resource that Triplesift adds to the validator's input.
INTERNAL_PREFIX = f"<{TS_NAMESPACE}probe"


def _expand_names(names: str) -> frozenset[str]:
    return frozenset(map(sh, names.split()))


TARGET_PREDICATES = _expand_names(
    "targetNode targetClass targetSubjectsOf targetObjectsOf target targetWhere"
)
SHAPE_VALUED_PARAMETERS = _expand_names(
    "node property not qualifiedValueShape memberShape someValue targetWhere"
)
SHAPE_LIST_PARAMETERS = _expand_names("and or xone")
# On a node shape these are ill-formed, and the validator lets every focus node pass most of them.
PROPERTY_SHAPE_PARAMETERS = _expand_names("minCount maxCount lessThan lessThanOrEquals uniqueLang")
BOOLEAN_PARAMETERS = _expand_names(
    "closed deactivated uniqueLang qualifiedValueShapesDisjoint singleLine uniqueMembers"
)
# The validator reads only the first value of these.
SINGLE_VALUED_PARAMETERS = BOOLEAN_PARAMETERS | _expand_names(
    "path severity flags ignoredProperties qualifiedMinCount qualifiedMaxCount select ask construct"
)
QUERY_PREDICATES = _expand_names("select ask construct")
VALIDATOR_PREDICATES = _expand_names("validator nodeValidator propertyValidator")

# The subject of any of these is a shape (SHACL, section 2.1).
EVALUATED_PARAMETERS = frozenset().union(
    TARGET_PREDICATES,
    SHAPE_VALUED_PARAMETERS,
    SHAPE_LIST_PARAMETERS,
    PROPERTY_SHAPE_PARAMETERS,
    _expand_names("""
        path class datatype nodeKind minExclusive minInclusive maxExclusive maxInclusive minLength
        maxLength pattern flags languageIn equals disjoint qualifiedMinCount qualifiedMaxCount
        qualifiedValueShapesDisjoint closed ignoredProperties hasValue in sparql rule expression
        values nodeByExpression minListLength maxListLength uniqueMembers singleLine subsetOf
        rootClass uniqueValuesFor
    """),
)
# The subject of these is a shape too, but the validator ignores them.
UNSUPPORTED_PARAMETERS = _expand_names("js reifierShape reificationRequired")
SHAPE_PREDICATES = frozenset().union(
    EVALUATED_PARAMETERS,
    VALIDATOR_PREDICATES,
    _expand_names("""
        deactivated severity message name description order group defaultValue optional parameter
        labelTemplate prefixes declare entailment shapesGraph suggestedShapesGraph codeIdentifier
        agentInstruction intent unit formalized
    """),
)
PREDICATES = frozenset().union(
    SHAPE_PREDICATES,
    UNSUPPORTED_PARAMETERS,
    QUERY_PREDICATES,
    _expand_names("""
        inversePath alternativePath zeroOrMorePath oneOrMorePath zeroOrOnePath prefix namespace
        update returnType resultAnnotation annotationProperty annotationValue annotationVarName
        filterShape nodes intersection union condition subject predicate object sparqlExpr shape
        jsFunctionName jsLibrary jsLibraryURL conforms conformanceDisallows result detail focusNode
        resultMessage resultPath resultSeverity sourceConstraint sourceShape value
        sourceConstraintComponent shapesGraphWellFormed
    """),
)
NON_FAILING_SEVERITIES = _expand_names("Warning Info Debug Trace")
# The values that sh:severity, sh:nodeKind and rdf:type can have in SHACL's namespace.
SEVERITIES = NON_FAILING_SEVERITIES | {sh("Violation")}
NODE_KINDS = _expand_names("IRI BlankNode Literal BlankNodeOrIRI BlankNodeOrLiteral IRIOrLiteral")
SHAPE_CLASSES = _expand_names("Shape NodeShape PropertyShape ShapeClass")
CLASSES = SHAPE_CLASSES | _expand_names("""
    ShapesGraph NodeKind Severity ValidationReport AbstractResult ValidationResult Parameterizable
    Parameter ConstraintComponent Validator SPARQLAskValidator SPARQLSelectValidator
    SPARQLExecutable SPARQLAskExecutable SPARQLConstructExecutable SPARQLSelectExecutable
    SPARQLUpdateExecutable PrefixDeclaration SPARQLConstraint PropertyGroup Target TargetType
    SPARQLTarget SPARQLTargetType Function SPARQLFunction ResultAnnotation Rule TripleRule
    SPARQLRule SelectExpression SPARQLExprExpression JSExecutable JSTarget JSTargetType JSConstraint
    JSFunction JSLibrary JSRule JSValidator
""")

# DASH parameters that SHACL 1.2 adopted, which the validator knows by their new names.
DASH_EQUIVALENTS = {
    f"<{DASH}singleLine>": sh("singleLine"),
    f"<{DASH}rootClass>": sh("rootClass"),
    f"<{DASH}subSetOf>": sh("subsetOf"),
}
# The other DASH constraints are evaluated only if the shapes graph defines their components.
DASH_PARAMETERS = frozenset(
    f"<{DASH}{name}>"
    for name in (
        *("closedByTypes", "coExistsWith", "hasValueIn", "hasValueWithClass", "nonRecursive"),
        *("reifiableBy", "scriptConstraint", "stem", "symmetric", "uniqueValueForClass"),
        "uriStart",
    )
)

RDFS_ENTAILMENT = "<http://www.w3.org/ns/entailment/RDFS>"
ENTAILMENT_REGIMES = {RDFS_ENTAILMENT, "<http://www.w3.org/ns/entailment/Simple>", sh("Rules")}
