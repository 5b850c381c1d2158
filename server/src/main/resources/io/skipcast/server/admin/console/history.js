// The recent past of the headline figures. Only this page keeps it.

import { sum } from './format.js';

const SPAN_MILLIS = 120_000;

/** The samples with one more, less those that are too old. A figure that is not known is null. */
export function record(history, { overview, drops }, atMillis) {
  const last = history.at(-1);
  const total = measure => (overview ? sum(overview.brokers.map(measure)) : null);
  const timed = overview?.brokers.filter(broker => broker.latency.samples > 0) ?? [];
  const dropped = drops ? sum(Object.values(drops.dropped)) : null;
  // A restarted broker counts from 0 again.
  const comparable = dropped !== null && last && last.dropped !== null && dropped >= last.dropped;
  const sample = {
    atMillis,
    publishes: total(broker => broker.perSecond.publishes),
    deliveries: total(broker => broker.perSecond.deliveries),
    linkBytes: total(broker => broker.perSecond.linkBytes),
    subscribers: total(broker => broker.subscribers),
    p99Nanos: timed.length > 0 ? Math.max(...timed.map(broker => broker.latency.p99Nanos)) : null,
    dropped,
    drops: comparable ? (1000 * (dropped - last.dropped)) / (atMillis - last.atMillis) : null,
  };
  return [...history.filter(old => atMillis - old.atMillis <= SPAN_MILLIS), sample];
}
