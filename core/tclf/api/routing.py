"""scikit-learn's metadata routing, without importing that library until it is asked for."""

from typing import Any, ClassVar, Self


class Routed:
    """Lets pipelines and searches pass `sample_weight` and the like to `fit` and `score`."""

    _routed: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For each method, the metadata that it takes."""

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        for method, names in self._routed.items():
            for name in names:
                wanted = vars(self).get("_requests", {}).get((method, name))
                getattr(routing, method).add_request(param=name, alias=wanted)
        return routing

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        return self._request("fit", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        return self._request("score", requests)

    def __sklearn_clone__(self) -> Self:
        twin: Self = super().__sklearn_clone__()  # type: ignore[misc]
        if "_requests" in vars(self):
            vars(twin)["_requests"] = vars(self)["_requests"]
        return twin

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        if unknown := requests.keys() - set(self._routed[method]):
            raise TypeError(f"{method} takes no metadata named {min(unknown)!r}")
        new = {(method, name): wanted for name, wanted in requests.items()}
        vars(self)["_requests"] = vars(self).get("_requests", {}) | new
        return self
