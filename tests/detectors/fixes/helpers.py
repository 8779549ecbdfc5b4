from pyoxigraph import RdfFormat, Store, parse

from detectors.fixes.application import write_cleaned_snapshot
from detectors.fixes.decisions import Claim, Decision
from detectors.fixes.replay import replay_decisions
from detectors.graph.store import Graph


def build_decision(subject, predicate, removed=None, added=None):
    """Return the decision that `removed` is wrong or, without it, that `added` is missing."""
    claim = Claim(removed is None, subject, predicate, removed or added)
    return Decision(repr(claim), claim, claim.build_fixes(removed, added), "ann")


def clean_graph(graph, *changes):
    """Replay `changes`, which are decisions or the arguments of `build_decision`."""
    decisions = [item if isinstance(item, Decision) else build_decision(*item) for item in changes]
    return replay_decisions(graph, decisions)


def apply_changes(graph, *changes):
    directory = graph.directory.with_name(f"{graph.directory.name}-cleaned")
    write_cleaned_snapshot(clean_graph(graph, *changes), directory)
    return Graph(directory)


def find_subjects(graph, lexical_form):
    query = """
        SELECT DISTINCT a.term FROM triples JOIN terms a ON a.id = s JOIN terms b ON b.id = o
        WHERE b.lex = ? ORDER BY ALL
    """
    return [term for (term,) in graph.fetch_rows(query, [lexical_form])]


def load_store(trig):
    store = Store()
    store.extend(parse(trig, RdfFormat.TRIG, lenient=True))
    return store
