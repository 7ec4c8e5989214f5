"""For the loopback Shopify: what a search string matches, and what a query costs."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode, SelectionSetNode

Fields = Mapping[str, str]  # What a record is found by. The key "" is for terms that name no field.
Test = Callable[[Fields], bool]

_TOKEN = re.compile(r'\s*(?:([()])|(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"|([^\s():"\\]+)))', re.DOTALL)
_KEYWORDS = ("status", "published_status", "customer_id")
_FREE = ("pageInfo", "shopMoney")


def parse_search(text: str) -> Test:
    """Raises `ValueError` on bad syntax. As at Shopify, OR binds tighter than AND, and text matches by its words."""
    tokens, at = [], 0
    while at < len(text.rstrip()):
        if (token := _TOKEN.match(text, at)) is None:
            raise ValueError(f"Cannot read the search from {text[at:]!r}")
        tokens.append(token)
        at = token.end()
    depths = [sum({"(": 1, ")": -1}.get(each[1], 0) for each in tokens[: n + 1]) for n in range(len(tokens))]
    if depths and (depths[-1] or min(depths) < 0):
        raise ValueError(f"Unbalanced parentheses in {text!r}")
    return _group(tokens)


def _group(tokens: list[re.Match[str]]) -> Test:
    clauses: list[list[Test]] = []
    is_alternative = False
    while tokens and (token := tokens.pop(0))[1] != ")":
        if token[0].strip() in ("AND", "OR"):
            is_alternative = token[4] == "OR"
            continue
        if not is_alternative:
            clauses.append([])
        clauses[-1].append(_group(tokens) if token[1] else _term(token[2] or "", token[3], token[4]))
        is_alternative = False
    return lambda fields: all(any(test(fields) for test in clause) for clause in clauses)


def _term(field: str, phrase: str | None, bare: str | None) -> Test:
    value = bare or re.sub(r"\\(.)", r"\1", phrase or "")
    if field in _KEYWORDS:
        return lambda fields: fields[field] in value.split(",")
    wanted = _words(value) + ("" if bare and bare.endswith("*") else " ")
    return lambda fields: wanted in _words(fields[field]) + " "


def _words(text: str) -> str:
    return "".join(f" {each}" for each in re.findall(r"\w+", text.lower()))


def cost_of(document: graphql.DocumentNode, variables: dict[str, Any]) -> int:
    """An object is a point, and a connection two and its `first` times what it holds."""
    fragments = {
        each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)
    }

    def argument(node: FieldNode | graphql.DirectiveNode, name: str) -> Any:
        given = [each.value for each in node.arguments or () if each.name.value == name]
        return graphql.value_from_ast_untyped(given[0], variables) if given else None

    def cost(selections: SelectionSetNode) -> int:
        total = 0
        for each in selections.selections:
            if isinstance(each, FragmentSpreadNode):
                total += cost(fragments[each.name.value].selection_set)
            elif isinstance(each, FieldNode) and each.selection_set and each.name.value not in _FREE:
                inside, first = cost(each.selection_set), argument(each, "first")
                if all(argument(include, "if") for include in each.directives or ()):
                    total += 2 + first * max(inside, 1) if first else 1 + inside
        return total

    return sum(
        cost(each.selection_set)
        for each in document.definitions
        if isinstance(each, graphql.OperationDefinitionNode)
    )
