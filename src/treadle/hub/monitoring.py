"""`/healthz`, `/metrics`, and the middleware that counts and times requests."""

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
from treadle.hub import http_helpers
from treadle.hub.state import Hub
from treadle.operations.core.hub_executor import HubConnection
from treadle.operations.internal import metrics
from treadle.operations.registry import OPERATIONS
from treadle.remote.transport import PROTOCOL

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_HEALTH_TIMEOUT_SECONDS = 5


def _labels(scope: Scope) -> tuple[str, str]:
    """Return a request's route and operation labels.

    Neither is ever free text from the caller, or anyone could create unlimited series.
    """
    route = getattr(scope.get("route"), "path", "")
    last_segment = scope["path"].rpartition("/")[2]
    return route, last_segment if route and last_segment in OPERATIONS else ""


class _FixedCollector(Collector):
    """A collector that returns the metrics already gathered for one scrape."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def _gauge(count: metrics.Metric) -> Metric:
    gauge = GaugeMetricFamily(f"treadle_{count.name}", count.description, labels=count.labels)
    for labels, value in count.rows:
        gauge.add_metric(labels, value)
    return gauge


class Monitor:
    """A hub's request metrics, and its health and metrics routes."""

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

    def instrument(self, app: ASGIApp) -> ASGIApp:
        """Wrap an app so that every request is counted and timed."""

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
            await asyncio.wait_for(
                self._hub.run_in_thread(HubConnection.connect), _HEALTH_TIMEOUT_SECONDS
            )
        except (TreadleError, OSError):  # their messages name the store; this route is public
            message = "The hub cannot use its store."
            hint = "Run `treadle doctor` on the hub's machine."
            return http_helpers.error_response(Unavailable("store_unavailable", message, hint))
        return http_helpers.json_response({"ok": True, "protocol": PROTOCOL})

    async def _metrics(self, request: Request) -> Response:
        caller = http_helpers.caller_from_token(request)
        encode, media_type = choose_encoder(request.headers.get("accept", ""))

        def scrape(connection: HubConnection) -> bytes:
            counts, sees_all = metrics.collect(connection, caller)
            hub_metrics = self._registry.collect() if sees_all else ()
            return encode(_FixedCollector([*map(_gauge, counts), *hub_metrics]))

        return Response(await self._hub.run_in_thread(scrape), headers={"Content-Type": media_type})

    def routes(self) -> list[Route]:
        return [Route("/healthz", self._health), Route("/metrics", self._metrics)]
