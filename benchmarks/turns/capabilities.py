"""The workload's tools, as Tiergate capabilities."""

from typing_extensions import TypedDict

from benchmarks.turns import workload
from tiergate import query


class Found(TypedDict, total=False):
    matches: int
    limit: int
    page: int


for _number, _function in enumerate(workload.ALL):
    _function.__annotations__["return"] = Found
    _floor = "contact" if _number < workload.SHOWN else "staff"
    globals()[_function.__name__] = query(scopes=["catalog:read"], min_audience=_floor)(_function)
