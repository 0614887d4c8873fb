"""Query cost and the leaky bucket, as Shopify describes them."""

import math
import time
from dataclasses import dataclass, field

from graphql import FieldNode, FragmentSpreadNode, get_named_type, is_leaf_type

MOST_PER_QUERY = 1000


def requested_cost(schema, parent, selections, fragments, variables):
    """An object is 1, a mutation 10, a connection 2 plus its node times the logarithm of its size.

    Every branch of an interface is added up, which is more than Shopify counts.
    """
    cost = 0
    for each in selections.selections:
        if not isinstance(each, FieldNode):
            part = fragments[each.name.value] if isinstance(each, FragmentSpreadNode) else each
            kind = schema.get_type(part.type_condition.name.value)
            cost += requested_cost(schema, kind, part.selection_set, fragments, variables)
            continue
        definition = parent.fields[each.name.value]
        kind = get_named_type(definition.type)
        if is_leaf_type(kind) or kind.name == "PageInfo":
            continue
        inner = requested_cost(schema, kind, each.selection_set, fragments, variables)
        if kind.name.endswith("Connection"):
            first = next((one.value for one in each.arguments or () if one.name.value == "first"), None)
            size = variables[first.name.value] if hasattr(first, "name") else int(first.value) if first else 0
            cost += 2 + inner * math.floor(2 * math.log(max(2, size)))
        else:
            cost += inner + (10 if parent is schema.mutation_type else 1)
    return cost


@dataclass
class Bucket:
    size: int
    restore_rate: int
    used: float = 0
    _at: float = field(default_factory=time.monotonic)

    def has_room(self, cost):
        now = time.monotonic()
        self.used, self._at = max(0, self.used - (now - self._at) * self.restore_rate), now
        return self.used + cost <= self.size

    def report(self, requested, actual):
        status = {
            "maximumAvailable": float(self.size),
            "currentlyAvailable": int(self.size - self.used),
            "restoreRate": float(self.restore_rate),
        }
        return {
            "cost": {"requestedQueryCost": requested, "actualQueryCost": actual, "throttleStatus": status}
        }
