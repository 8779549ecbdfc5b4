"""SQL for class membership, which follows rdfs:subClassOf* (SHACL, section 1.1)."""

# The closure of a deep or wide hierarchy is quadratic in the size of the graph. Published
# ontologies give a resource a few dozen classes at most, and it has other triples besides.
MAX_MEMBERSHIPS_PER_TRIPLE = 30
MIN_MEMBERSHIP_LIMIT = 100_000


def build_hierarchy_schema(type_id: int | None, subclass_id: int | None, triple_count: int) -> str:
    """Return the statements that create two relations with the columns `class` and `s`.

    The macro `instances_of(class_ids)` has every instance of the classes in a list. Use it where
    a rule, an axiom or a user names the class.

    The view `instances` serves statistics over all classes. It lists a class completely or not at
    all, and stays linear in `triple_count`: where the closure is too large, it keeps the classes
    without subclasses and `MAX_MEMBERSHIPS_PER_TRIPLE` others, the roots first.
    """
    row_limit = max(MAX_MEMBERSHIPS_PER_TRIPLE * triple_count, MIN_MEMBERSHIP_LIMIT)
    types = f"(SELECT s, o AS subclass FROM context_triples WHERE p = {type_id})"
    if subclass_id is None:
        # The general form takes longer to plan than most queries on a small graph take to run.
        return f"""
            CREATE VIEW instances AS SELECT subclass AS class, s FROM {types};
            CREATE MACRO instances_of(class_ids) AS TABLE
            FROM instances WHERE class IN (SELECT unnest(class_ids::INT[]))
        """
    edges = f"SELECT s AS child, o AS parent FROM context_triples WHERE p = {subclass_id}"
    descendants = """descendants(class, subclass) AS (
        SELECT class, class FROM selected
        UNION SELECT class, child FROM descendants JOIN edges ON parent = subclass
    )"""
    return f"""
        CREATE MACRO instances_of(class_ids) AS TABLE
        WITH RECURSIVE edges AS MATERIALIZED ({edges}),
        selected AS (SELECT DISTINCT unnest(class_ids::INT[]) AS class), {descendants}
        SELECT DISTINCT class, s FROM {types} JOIN descendants USING (subclass);

        CREATE VIEW instances AS
        WITH RECURSIVE edges AS MATERIALIZED ({edges}), sizes AS MATERIALIZED (
            SELECT subclass, count(*) AS size FROM {types} GROUP BY subclass
        ), ancestors(class, subclass) AS (
            SELECT subclass, subclass FROM sizes
            UNION SELECT parent, subclass FROM ancestors JOIN edges ON child = class
        ), closure AS MATERIALIZED (
            -- The limit stops the recursion.
            FROM ancestors LIMIT {row_limit}
        ), status AS MATERIALIZED (
            SELECT sum(size) < {row_limit} AS is_complete FROM closure JOIN sizes USING (subclass)
        ), selected AS MATERIALIZED (
            SELECT parent AS class FROM edges LEFT JOIN sizes ON parent = subclass
            WHERE NOT (FROM status) GROUP BY parent, size
            ORDER BY parent IN (SELECT child FROM edges), size DESC, parent
            LIMIT {MAX_MEMBERSHIPS_PER_TRIPLE}
        ), {descendants}
        SELECT DISTINCT class, s FROM {types} JOIN (
            FROM closure WHERE (FROM status)
            UNION ALL FROM descendants
            UNION ALL SELECT subclass, subclass FROM sizes ANTI JOIN edges ON parent = subclass
                WHERE NOT (FROM status)
        ) USING (subclass)
    """
