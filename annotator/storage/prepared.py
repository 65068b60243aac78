"""Queries whose SQL is written once, for the requests that annotators make all the time.

Django takes several times as long to write a small query as the database takes to answer it. A prepared
function runs only the first time, with a stand-in for each argument:

    @prepared
    def tickets_with(token: str) -> QuerySet[Ticket]:
        return Ticket.objects.filter(token=token)

So it must only hand its arguments to the ORM. It must not compute with them, branch on them or read the
clock. An argument is a number, a text, a time, or a tuple of those.
"""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.sql import Query, UpdateQuery

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")
RowUpdate = tuple[QuerySet[Any], dict[str, Any]]
"""Some rows, and what `update` would be given for them."""
Shape = tuple[int | None, ...]
"""For each argument, its length if it is a tuple. Each shape has SQL of its own."""
KEPT_SHAPES = 32


def prepared(build: Callable[[*Arguments], "QuerySet[Any, Row]"]) -> Callable[[*Arguments], list[Row]]:
    """Prepare a query. The decorated function returns the queryset's rows as a list."""

    @lru_cache(KEPT_SHAPES)
    def write(vendor: str, shape: Shape) -> tuple["QuerySet[Any, Row]", _Statement]:
        rows = build(*_stand_ins(shape))
        return rows, _Statement(rows.all().query)

    @wraps(build)
    def read(*arguments: *Arguments) -> list[Row]:
        template, statement = write(connection.vendor, _shape(arguments))
        rows = template.all()
        rows.query.get_compiler = lambda *_, **__: statement.compiler_for(arguments)  # type: ignore[method-assign]
        return list(rows)

    return read


def prepared_update(build: Callable[[*Arguments], RowUpdate]) -> Callable[[*Arguments], int]:
    """Prepare an update. The decorated function runs it, and returns the number of rows that matched."""

    @lru_cache(KEPT_SHAPES)
    def write(vendor: str, shape: Shape) -> _Statement:
        rows, values = build(*_stand_ins(shape))
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(values)
        return _Statement(query)

    @wraps(build)
    def update(*arguments: *Arguments) -> int:
        statement = write(connection.vendor, _shape(arguments))
        return _execute(statement.sql, statement.parameters_for(arguments))

    return update


def save_fields(row: Model, names: Sequence[str]) -> None:
    """`row.save(update_fields=names)`, for a row that the caller holds locked."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields: list[Any] = [*map(meta.get_field, names), meta.pk]
    *columns, key = (f"{database.ops.quote_name(field.column)} = %s" for field in fields)
    _execute(
        f"UPDATE {database.ops.quote_name(meta.db_table)} SET {', '.join(columns)} WHERE {key}",
        [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields],
    )


class _StandIn(Expression):
    """Takes the place of an argument, or of one item of it, among a statement's parameters."""

    def __init__(self, position: int, item: int | None = None) -> None:
        super().__init__()
        self.position, self.item = position, item

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]

    def value_in(self, arguments: Sequence[Any]) -> object:
        value = arguments[self.position] if self.item is None else arguments[self.position][self.item]
        return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


class _Statement:
    def __init__(self, query: Query) -> None:
        self._compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self._parameters = self._compiler.as_sql()
        self._converters = self._compiler.get_converters([each[0] for each in self._compiler.select or ()])

    def parameters_for(self, arguments: Sequence[Any]) -> list[Any]:
        return [each.value_in(arguments) if isinstance(each, _StandIn) else each for each in self._parameters]

    def compiler_for(self, arguments: Sequence[Any]) -> Any:
        """A Django compiler that runs the stored SQL.

        Each call gets a copy, as threads share the statement.
        """
        compiler: Any = copy(self._compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (self.sql, self.parameters_for(arguments))
        compiler.get_converters = lambda columns: self._converters
        return compiler


def _shape(arguments: Sequence[Any]) -> Shape:
    return tuple(len(each) if isinstance(each, tuple) else None for each in arguments)


def _stand_ins(shape: Shape) -> Any:
    return [
        _StandIn(position) if length is None else tuple(_StandIn(position, item) for item in range(length))
        for position, length in enumerate(shape)
    ]


def _execute(sql: str, parameters: Sequence[Any]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.rowcount
