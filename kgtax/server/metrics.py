"""Prometheus metrics."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self, waiting: Callable[[], int]) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("kgtax_requests", "Requests answered", ["route", "status"], registry=registry)
        self.seconds = Histogram("kgtax_request_seconds", "Time to answer", ["route"], registry=registry)
        self.documents = Counter("kgtax_documents", "Documents annotated", ["project"], registry=registry)
        Gauge("kgtax_waiting_jobs", "Requests waiting for the encoder", registry=registry).set_function(waiting)
