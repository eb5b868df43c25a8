"""The concepts that texts are searched for, read from OWL in Turtle."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace
from rdflib.term import Node

from tickertone.errors import TickertoneError
from tickertone.reading import read_text
from tickertone.tickers import canonical

FINANCE = Namespace("urn:tickertone:finance#")
TICKER = "urn:tickertone:ticker:"
BUNDLED = ("classes.ttl", "markets.ttl", "measures.ttl", "products.ttl")
LABELS = (SKOS.prefLabel, RDFS.label, SKOS.altLabel)


class Concept(NamedTuple):
    name: str
    kind: str
    """The name of its class."""
    company: str | None = None
    """The company that it is, or always belongs to."""
    of_a_company: bool = False
    """Whether it needs a company, as revenue does and gold does not."""
    is_setback: bool = False
    read_as: str | None = None


def load_labels(paths: Sequence[str] = ()) -> list[tuple[str, Concept]]:
    """Each label with its concept, in a fixed order: the bundled ones, then those of each file."""
    graph = Graph()
    for name in BUNDLED:
        graph.parse(data=(files(__name__) / name).read_bytes(), format="turtle")
    labelled = _labelled(graph)
    for path in paths:
        added = _parse(path)
        if not {*LABELS, FINANCE.readAs} & set(added.predicates()):
            raise TickertoneError(f"{path}: nothing in it has an rdfs:label or a skos:altLabel")
        graph += added
        labelled += _labelled(added)
    concepts = {node: _concept(graph, node) for node in {node for _, node in labelled}}
    return [(label, concept) for label, node in labelled if (concept := concepts[node])]


def _parse(path: str) -> Graph:
    text = read_text(path)
    try:
        return Graph().parse(data=text, format="turtle")
    except Exception as error:  # On a file that is cut short, the parser fails in many ways.
        line = f" (line {error.lines + 1})" if hasattr(error, "lines") else ""
        raise TickertoneError(f"{path}: not an ontology in Turtle syntax{line}") from None


def _labelled(graph: Graph) -> list[tuple[str, Node]]:
    pairs = [(str(label), node) for each in LABELS for node, label in graph.subject_objects(each)]
    return sorted(pairs, key=lambda pair: (pair[0], str(pair[1])))


def _concept(graph: Graph, node: Node) -> Concept | None:
    """None for what is labelled and is no topic, such as a property."""
    types = set(graph.objects(node, RDF.type))
    if types & {OWL.Ontology, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty}:
        return None
    lineage = _lineage(graph, node)
    name = next(_values(graph, [node], LABELS))
    owning = graph.transitive_subjects(RDFS.subPropertyOf, FINANCE.belongsTo)
    owner = next(_values(graph, lineage, sorted(filter(None, owning), key=str)), None)
    if owner and not owner.startswith(TICKER):
        raise TickertoneError(f"in the ontology, write the company of {name} as <{TICKER}SYMBOL>")
    kind = str(lineage[1] if lineage[1:] else OWL.Thing)
    return Concept(
        name,
        kind.replace("#", "/").replace(":", "/").rpartition("/")[2],
        owner and canonical(owner.removeprefix(TICKER)),
        FINANCE.CompanyAspect in lineage,
        FINANCE.Setback in lineage,
        next(_values(graph, lineage, [FINANCE.readAs]), None),
    )


def _lineage(graph: Graph, node: Node) -> list[Node]:
    """The node and its named classes, nearest first."""
    lineage = [node]
    for each in lineage:
        parents = {*graph.objects(each, RDF.type), *graph.objects(each, RDFS.subClassOf)}
        named = (one for one in parents if ":" in str(one) and not str(one).startswith(str(OWL)))
        lineage += sorted(set(named) - {*lineage, RDFS.Class}, key=str)
    return lineage


def _values(graph: Graph, nodes: Sequence[Node], properties: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        for each in properties:
            yield from sorted(map(str, graph.objects(node, each)))
