"""`/healthz` and `/metrics`, and the measuring of every request."""

import asyncio
import time
from collections.abc import Iterable

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treadle.errors import TreadleError, Unavailable
from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.operations import census
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.reception import Reception
from treadle.remote.wire import PROTOCOL

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SECONDS_FOR_HEALTH = 5


def _labels(scope: Scope) -> tuple[str, str]:
    """Never what the caller typed, or anyone could make series without end."""
    route = getattr(scope.get("route"), "path", "")
    last = scope["path"].rpartition("/")[2]
    return route, last if route and last in OPERATIONS else ""


class _Scrape(Collector):
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def _gauge(count: census.Count) -> Metric:
    gauge = GaugeMetricFamily(f"treadle_{count.name}", count.meaning, labels=count.labels)
    for labels, value in count.rows:
        gauge.add_metric(labels, value)
    return gauge


class Monitor:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._registry = hub, CollectorRegistry()
        disable_created_metrics()  # type: ignore[no-untyped-call]
        ProcessCollector(registry=self._registry)
        self._requests = Counter(
            "treadle_requests",
            "Requests answered.",
            ("route", "operation", "status"),
            registry=self._registry,
        )
        self._seconds = Histogram(
            "treadle_request_seconds",
            "Time until the reply began.",
            ("route", "operation"),
            registry=self._registry,
            buckets=_BUCKETS,
        )

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            began = time.perf_counter()

            async def send_measured(message: Message) -> None:
                if message["type"] == "http.response.start":
                    labels = _labels(scope)
                    self._requests.labels(*labels, message["status"]).inc()
                    self._seconds.labels(*labels).observe(time.perf_counter() - began)
                await send(message)

            await app(scope, receive, send_measured)

        return measured

    async def _health(self, request: Request) -> Response:
        try:
            await asyncio.wait_for(self._hub.work(Reception.store), _SECONDS_FOR_HEALTH)
        except (TreadleError, OSError):  # their words name the store, and this takes no token
            message = "The hub cannot use its store."
            hint = "Run `treadle doctor` on the hub's machine."
            return replies.failure(Unavailable("store_unavailable", message, hint))
        return replies.as_json({"ok": True, "protocol": PROTOCOL})

    async def _metrics(self, request: Request) -> Response:
        caller = callers.bearer(request)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))

        def scrape(reception: Reception) -> bytes:
            counts, sees_all = census.take(reception, caller)
            of_the_hub = self._registry.collect() if sees_all else ()
            return encode(_Scrape([*map(_gauge, counts), *of_the_hub]))

        return Response(await self._hub.work(scrape), headers={"Content-Type": media_type})

    def routes(self) -> list[Route]:
        return [Route("/healthz", self._health), Route("/metrics", self._metrics)]
