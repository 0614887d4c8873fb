"""Validates and runs a request against the schema. A field reads the attribute of its name in snake case."""

import re
from datetime import datetime
from decimal import Decimal
from functools import cache

import graphql
from graphql import GraphQLError, NoDeprecatedCustomRule, get_named_type, is_leaf_type

from tests.tools.shops.shopify.standin.cost import MOST_PER_QUERY, requested_cost
from tests.tools.shops.shopify.standin.schema import admin_schema

LARGEST_PAGE = 250
IDEMPOTENT = ("refundCreate",)


class UserError(Exception):
    def __init__(self, message, *field, code="INVALID"):
        super().__init__(message)
        self.error = {"message": message, "field": list(field) or None, "code": code}


class Request:
    def __init__(self, store, scopes, body):
        self.store, self.scopes = store, scopes
        self.text, self.variables = body["query"], body.get("variables") or {}
        self.spent = 0

    def answer(self):
        schema, bucket = admin_schema().graphql, self.store.bucket
        document, problems = parsed(self.text)
        assert not problems, problems
        (operation,) = (each for each in document.definitions if each.kind == "operation_definition")
        fragments = {each.name.value: each for each in document.definitions if each is not operation}
        root = schema.get_root_type(operation.operation)
        cost = requested_cost(schema, root, operation.selection_set, fragments, self.variables)
        assert cost <= MOST_PER_QUERY, f"{operation.name.value} costs {cost}"
        if not bucket.has_room(cost):
            self.store.throttled += 1
            errors = [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]
            return {"errors": errors, "extensions": bucket.report(cost, None)}

        result = graphql.execute_sync(
            schema,
            document,
            root_value=self.store.mutations if root is schema.mutation_type else self.store.queries,
            context_value=self,
            variable_values=self.variables,
            field_resolver=_resolve,
            type_resolver=lambda value, *_: type(value).__name__,
        )
        for error in result.errors or ():
            assert error.extensions, f"{operation.name.value}: {error.message} {error.original_error!r}"
        bucket.used += min(self.spent, cost)
        return result.formatted | {"extensions": bucket.report(cost, min(self.spent, cost))}


@cache
def parsed(text):
    document = graphql.parse(text)
    rules = [*graphql.specified_rules, NoDeprecatedCustomRule]
    return document, graphql.validate(admin_schema().graphql, document, rules)


@cache
def _facts(parent, field):
    schema = admin_schema()
    kind = get_named_type(schema.graphql.get_type(parent).fields[field].type)
    node = kind.name.removesuffix("Connection")
    needs = [scopes for name in (f"{parent}.{field}", node) if (scopes := schema.access.get(name))]
    if field in ("metafieldsSet", "refundCreate"):  # the schema says it only in prose
        needs = [["write_orders"]]
    return _snake(field), kind, needs


def _snake(name):
    return re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def _resolve(source, info, **arguments):
    request, name = info.context, info.field_name
    attribute, kind, needs = _facts(info.parent_type.name, name)
    for scopes in needs:
        if request.scopes.isdisjoint(scopes):
            message = f"Access denied for {name} field. Required access: `{scopes[0]}` access scope."
            raise GraphQLError(message, extensions={"code": "ACCESS_DENIED"})
    if kind.name in ("Customer", "CustomerConnection") and not request.store.may_see_customers:
        message = "This app is not approved to access the Customer object."
        raise GraphQLError(message, extensions={"code": "ACCESS_DENIED"})
    if info.parent_type.name == "Mutation":
        request.spent += 10
        return _mutate(source, info, attribute, arguments)

    is_connection = kind.name.endswith("Connection")
    paging = {each: arguments.pop(each, None) for each in ("first", "after", "reverse") if is_connection}
    value = source[attribute] if isinstance(source, dict) else getattr(source, attribute)
    if callable(value):
        value = value(**{_snake(each): given for each, given in arguments.items()})
    request.spent += value is not None and not is_leaf_type(kind)
    if is_connection:
        return _page(value, **paging)
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    return f"{value:f}" if isinstance(value, Decimal) else value


def _mutate(mutations, info, attribute, arguments):
    store, name = info.context.store, info.field_name
    directive = graphql.get_directive_values(
        info.schema.get_directive("idempotent"), info.field_nodes[0], info.variable_values
    )
    assert bool(directive) == (name in IDEMPOTENT), f"@idempotent is wrong on {name}"
    if directive and directive["key"] in store.keys:
        earlier, payload = store.keys[directive["key"]]
        assert earlier == arguments, "an idempotency key was used again with other arguments"
        return payload

    errors = "order_cancel_user_errors" if name == "orderCancel" else "user_errors"
    payload = {_snake(each): None for each in get_named_type(info.return_type).fields} | {errors: []}
    try:
        if refusal := store.refusals.pop(name, None):
            raise refusal
        payload |= getattr(mutations, attribute)(**{_snake(each): given for each, given in arguments.items()})
    except UserError as refusal:
        return payload | {errors: [refusal.error]}
    store.done.append((name, arguments))
    if directive:
        store.keys[directive["key"]] = arguments, payload
    return payload


def _page(nodes, first, after, reverse):
    assert first and first <= LARGEST_PAGE, "a connection needs `first`, of at most 250"
    nodes, start = list(reversed(nodes) if reverse else nodes), int(after or 0)
    end = start + first
    return {
        "nodes": nodes[start:end],
        "page_info": {"has_next_page": end < len(nodes), "end_cursor": str(end)},
    }
