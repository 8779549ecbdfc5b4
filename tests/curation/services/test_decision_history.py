"""A stateful test of the history of decisions against a simple model.

After each step, the cleaned graph is the last import with the effective decisions applied in
order, the SPARQL Update gives that graph, and the graph passes its shapes unless an error awaits a
fix. Each re-import checks which blank nodes keep their IDs.
"""

import os
from dataclasses import dataclass
from itertools import count

import pyshacl
import rdflib
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, Store, parse

from curation.models import Project
from curation.services.bulk import decisions as group_decisions
from curation.services.common import decisions, storage
from curation.services.findings import label_uploads, queries, synchronization
from curation.services.snapshots import imports, versions
from curation.services.verdicts import submission
from detectors.fixes.edits import NO_EDITS, iter_edited_quads
from detectors.graph.terms import FIRST, REST
from tests.curation.exported_text import export_text

EXAMPLE_COUNT = int(os.environ.get("TRIPLESIFT_TEST_EXAMPLES", "3"))
SOURCE = """
    <a:ann> <a:v> "1", "2", <a:bob> ; <a:list> ("1" "2" "1") .
    <a:g> {
        <a:bob> <a:v> "1" ;
            <a:home> [ <a:v> "1" ], [ <a:v> "1" ], [ <a:v> "2" ; <a:geo> [ <a:v> "1" ] ] .
    }
"""
NEW_VALUES = st.sampled_from(['"1"', '"2"', '"3"', "<a:bob>"])
# Selects an item of a list that exists only when the rule runs.
INDICES = st.integers(0, 99)


@dataclass
class Entry:
    """One verdict of the model. `origin` is the verdict, group decision or upload to undo."""

    key: str
    origin: object
    subject: str
    predicate: str
    value: str | None
    removed: str | None = None
    added: str | None = None
    is_accepted: bool = True


def parse_quads(text, syntax=RdfFormat.N_QUADS):
    return {
        (*map(str, quad.triple), "" if str(quad.graph_name) == "DEFAULT" else str(quad.graph_name))
        for quad in parse(text, syntax)
    }


def format_quads(quads):
    return "".join(" ".join(quad) + " .\n" for quad in sorted(quads))


def canonicalize(quads, constants=()):
    """Return `quads` in a form that is equal for isomorphic sets, in which `constants` stay."""
    dataset = Dataset(
        parse(
            format_quads(rename(quads, {c: f"<a:{c[2:]}>" for c in constants})), RdfFormat.N_QUADS
        )
    )
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(map(str, dataset))


def rename(quads, names):
    return {tuple(names.get(term, term) for term in quad) for quad in quads}


def find_blank_nodes(quads):
    return {term for quad in quads for term in quad if term.startswith("_:")}


def select(items, index):
    return sorted(items)[index % len(items)]


class DecisionHistory(RuleBasedStateMachine):
    """All quads of one subject are in one graph, so the model needs no rule for graph names."""

    def __init__(self, user, directory, run_jobs):
        super().__init__()
        self.user, self.path, self.run_jobs = user, directory / "source.nq", run_jobs
        self.project = self.create_project()
        self.log, self.used_ids, self.numbers = [], set(), count()

    def create_project(self):
        return Project.objects.create(slug=f"p{Project.objects.count()}", name="Project")

    # The model.

    def list_effective_entries(self):
        latest = {entry.key: entry for entry in self.log}
        return [entry for entry in self.log if latest[entry.key] is entry]

    def replay(self):
        """Return the cleaned quads, and the triples in them that await a fix."""
        graph_names = {quad[0]: quad[3] for quad in self.source}
        triples = {quad[:3] for quad in self.source}
        seen_triples, awaiting = set(triples), set()
        for entry in filter(lambda entry: entry.is_accepted, self.list_effective_entries()):
            old, new = ((entry.subject, entry.predicate, v) for v in (entry.removed, entry.added))
            if not (entry.removed or entry.added):
                awaiting.add((entry.subject, entry.predicate, entry.value))
            awaiting -= {old, new}
            terms = {term for triple in seen_triples for term in triple}
            if old in seen_triples if entry.removed else entry.subject in terms:
                triples = triples - {old} | ({new} if entry.added else set())
                seen_triples |= triples
        quads = {(*triple, graph_names.get(triple[0], "")) for triple in triples}
        return quads, awaiting & triples

    def read_snapshot(self):
        self.project.refresh_from_db()
        batches = iter_edited_quads(storage.get_project_graph(self.project), NO_EDITS)
        return {tuple(v or "" for v in row.values()) for b in batches for row in b.to_pylist()}

    def import_source(self, quads, retained_ids):
        """Import `quads`, in which exactly the nodes `retained_ids` must keep their IDs."""
        labels = {
            node: f"_:n{next(self.numbers)}" for node in sorted(find_blank_nodes(quads))[::-1]
        }
        self.path.write_text(format_quads(rename(quads, labels)))
        imports.import_files(self.project, [self.path])
        self.source = self.snapshot = self.read_snapshot()
        assert canonicalize(self.source, retained_ids) == canonicalize(quads, retained_ids)
        new_ids = find_blank_nodes(self.source) - self.used_ids
        self.used_ids |= new_ids
        return new_ids

    def collect_tree(self, link):
        tree = {link}
        while children := {q for q in self.source if q[0] in find_blank_nodes(tree)} - tree:
            tree |= children
        return tree

    def select_triple(self, index):
        return select([quad[:3] for quad in self.snapshot if quad[1] != REST], index)

    def create_finding(self, subject, predicate, value):
        record = queries.build_manual_record("wrong", subject, predicate, value, [], "Planted.")
        synchronization.insert_findings(self.project, [record])
        return queries.get_finding(self.project, record["id"])

    def record_verdict(self, finding, *change, is_accepted=True):
        verdict = finding.verdicts.latest("pk")
        claim = finding.subject, finding.predicate, finding.object
        self.log.append(Entry(finding.key, verdict, *claim, *change, is_accepted=is_accepted))

    @initialize()
    def import_first_source(self):
        self.import_source(parse_quads(SOURCE, RdfFormat.TRIG), ())

    # Decisions.

    @rule(index=INDICES, new_value=st.none() | NEW_VALUES)
    def correct_value(self, index, new_value):
        *key, value = self.select_triple(index)
        new_value = None if new_value == value else new_value
        finding = queries.report_finding(
            self.project, self.user, *key, value, replacement=new_value, remove=not new_value
        )
        self.record_verdict(finding, value, new_value)

    @precondition(lambda self: self.log)
    @rule(index=INDICES, new_value=NEW_VALUES)
    def correct_decided_property(self, index, new_value):
        """Decide on a property again, which `correct_value` rarely does by chance."""
        entry = self.log[index % len(self.log)]
        triples = sorted(quad[:3] for quad in self.snapshot if quad[1] != REST)
        for position, triple in enumerate(triples):
            if triple[:2] == (entry.subject, entry.predicate) and triple[2] != new_value:
                return self.correct_value(position, new_value)
        return None

    @rule(index=INDICES, value=NEW_VALUES)
    def add_missing_value(self, index, value):
        subject, predicate, _ = self.select_triple(index)
        if all(quad[:3] != (subject, predicate, value) for quad in self.snapshot):
            report = self.project, self.user, subject, predicate, value
            self.record_verdict(queries.report_finding(*report, kind="missing"), None, value)

    @rule(index=INDICES)
    def pick_one_of_too_many_values(self, index):
        subject, predicate, value = self.select_triple(index)
        values = [quad[2] for quad in self.snapshot if quad[:2] == (subject, predicate)]
        record = queries.build_manual_record("wrong", subject, predicate, None, values, "Planted.")
        synchronization.insert_findings(self.project, [record])
        finding = queries.get_finding(self.project, record["id"])
        submission.submit_verdict(finding, self.user, "accept", value=value)
        self.record_verdict(finding, value)

    @rule(index=INDICES, answer=st.sampled_from(["accept", "reject"]))
    def answer_without_correction(self, index, answer):
        finding = self.create_finding(*self.select_triple(index))
        submission.submit_verdict(finding, self.user, answer)
        removed = None if finding.object.startswith('"') else finding.object
        self.record_verdict(finding, removed, is_accepted=answer == "accept")

    @rule(indices=st.lists(INDICES, min_size=1, max_size=3), as_table=st.booleans())
    def replace_several_values(self, indices, as_table):
        """Replace values that have no verdict yet, by a group decision or by a table of labels."""
        findings = {self.create_finding(*self.select_triple(index)) for index in indices}
        findings = sorted(
            (f for f in findings if not f.settled and f.object != '"3"'), key=lambda f: f.pk
        )
        if not findings:
            return
        if as_table:
            rows = [f'{f.subject}\t{f.predicate}\t{f.object}\twrong\t"3"\n' for f in findings]
            table = "".join(["subject\tpredicate\tobject\tlabel\treplacement\n", *rows])
            origin = label_uploads.import_label_table(self.project, self.user, table.encode())
        else:
            changes = {finding.key: (finding.object, '"3"') for finding in findings}
            origin = group_decisions.decide_findings(
                self.project, self.user, list(changes), "accept", title="", changes_by_key=changes
            )
        self.log += [
            Entry(f.key, origin, f.subject, f.predicate, f.object, f.object, '"3"')
            for f in findings
        ]

    @precondition(lambda self: self.log)
    @rule(index=INDICES)
    def undo(self, index):
        entries = self.list_effective_entries()
        origin = entries[index % len(entries)].origin
        undo_functions = {
            "Verdict": submission.undo_verdict,
            "GroupDecision": group_decisions.undo_decision,
            "LabelUpload": label_uploads.undo_upload,
        }
        undo_functions[type(origin).__name__](origin, self.user)
        self.log = [entry for entry in self.log if entry.origin is not origin]

    # Snapshots.

    @precondition(lambda self: self.snapshot != self.replay()[0])
    @rule()
    def apply_fixes(self):
        versions.start_apply(self.project, self.user)
        self.run_jobs()
        self.snapshot = self.read_snapshot()
        assert self.snapshot == self.replay()[0]

    @rule(with_fixes=st.booleans())
    def reimport_same_source(self, with_fixes):
        quads = self.replay()[0] if with_fixes else self.source
        self.import_source(quads, find_blank_nodes(quads))

    @rule(index=INDICES, as_identical_sibling=st.booleans())
    def reimport_with_other_blank_nodes(self, index, as_identical_sibling):
        """Copy a tree of blank nodes, or replace it by one whose root has another value."""
        links = [q for q in self.source if not q[0].startswith("_:") and q[2].startswith("_:")]
        if not links:
            return
        link = select(links, index)
        tree = self.collect_tree(link)
        nodes = find_blank_nodes(tree)
        copy = rename(tree, {node: f"{node}copy" for node in nodes})
        if as_identical_sibling:
            self.import_source(self.source | copy, find_blank_nodes(self.source))
            return
        # Of identical siblings, any one may be taken for the one that has changed.
        if any(
            canonicalize(self.collect_tree(q)) == canonicalize(tree) for q in set(links) - {link}
        ):
            return
        copy.add((f"{link[2]}copy", FIRST, f'"new {next(self.numbers)}"', link[3]))
        retained_ids = find_blank_nodes(self.source) - nodes
        assert len(self.import_source(self.source - tree | copy, retained_ids)) == len(nodes)

    @invariant()
    def check_exports(self):
        expected, awaiting = self.replay()
        graph = export_text(self.project, "graph")
        assert parse_quads(graph) == expected
        assert bool(decisions.build_cleaned_graph(self.project).pending_edits) == (
            self.snapshot != expected
        )
        store = Store()
        store.load(path=self.path, format=RdfFormat.N_QUADS)
        store.update(export_text(self.project, "fixes"))
        assert canonicalize(parse_quads(store.dump(format=RdfFormat.N_QUADS))) == canonicalize(
            expected
        )
        data = rdflib.Graph().parse(data=format_quads({q[:3] for q in expected}), format="nt")
        shapes = rdflib.Graph().parse(data=export_text(self.project, "shapes"), format="turtle")
        conforms, _, report = pyshacl.validate(data, shacl_graph=shapes)
        assert conforms or awaiting, report
        # A blank node that a fix detaches from its owner is beyond the reach of its shape.
        assert not conforms or all(subject.startswith("_:") for subject, _, _ in awaiting)

    def teardown(self):
        """Check that the exported verdicts give another project the same cleaned graph."""
        if self.log:
            copy = self.create_project()
            imports.import_files(copy, [self.path])
            table = export_text(self.project, "verdicts").encode()
            label_uploads.import_label_table(copy, self.user, table)
            cleaned = parse_quads(export_text(copy, "graph"))
            assert canonicalize(cleaned) == canonicalize(self.replay()[0])


def test_exports_and_snapshots_follow_the_history_of_decisions(admin, tmp_path, work, monkeypatch):
    admin.is_superuser = True
    monkeypatch.setattr("curation.services.runs.scheduling.start_run", lambda *_, **__: None)
    # Shrinking would take many minutes.
    run_state_machine_as_test(
        lambda: DecisionHistory(admin, tmp_path, work),
        settings=settings(
            max_examples=EXAMPLE_COUNT, stateful_step_count=15, phases=[Phase.generate]
        ),
    )
