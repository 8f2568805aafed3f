import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const DURATION_BUCKETS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

/** No label holds a state's name or an actor, so the number of series is fixed. */
export class Metrics {
  readonly registry: Registry = new Registry();
  readonly requests: Histogram<'method' | 'route' | 'status'> = new Histogram({
    name: 'tfledger_http_request_duration_seconds',
    help: 'Requests, from their first byte to the end of their answer.',
    labelNames: ['method', 'route', 'status'],
    buckets: DURATION_BUCKETS,
    registers: [this.registry],
  });

  counter(name: string, help: string, label: string): (value: string) => void {
    const counter = new Counter({ name, help, labelNames: [label], registers: [this.registry] });
    return (value) => counter.labels(value).inc();
  }

  /** For a count that is kept elsewhere. */
  total(name: string, help: string, read: () => number): void {
    const counter: Counter = new Counter({
      name,
      help,
      registers: [this.registry],
      collect: () => {
        counter.reset();
        counter.inc(read());
      },
    });
  }

  /** `read` is called at each scrape. */
  gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [this.registry],
      collect: () => gauge.set(read()),
    });
  }
}
