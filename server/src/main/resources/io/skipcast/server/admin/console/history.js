// The recent past of the headline figures. Only this page keeps it.

import { sum } from './format.js';

const SPAN_MILLIS = 120_000;

/** The samples with one more, less those that are too old. A figure that is not known is null. */
export function record(history, overview, atMillis) {
  const last = history.at(-1);
  const brokers = overview?.brokers ?? [];
  const total = measure => (brokers.length > 0 ? sum(brokers.map(measure)) : null);
  const timed = brokers.filter(broker => broker.latency.samples > 0);
  const dropped = new Map(brokers.map(broker => [broker.name, sum(Object.values(broker.dropped))]));
  // A broker that has just appeared has nothing to compare with, and one that has restarted counts from 0 again.
  const newDrops = total(({ name }) => Math.max(0, dropped.get(name) - (last?.dropped.get(name) ?? Infinity)));
  const sample = {
    atMillis,
    publishes: total(broker => broker.perSecond.publishes),
    deliveries: total(broker => broker.perSecond.deliveries),
    linkBytes: total(broker => broker.perSecond.linkBytes),
    subscribers: total(broker => broker.subscribers),
    p99Nanos: timed.length > 0 ? Math.max(...timed.map(broker => broker.latency.p99Nanos)) : null,
    dropped,
    drops: last && newDrops !== null ? (1000 * newDrops) / (atMillis - last.atMillis) : null,
  };
  return [...history.filter(old => atMillis - old.atMillis <= SPAN_MILLIS), sample];
}
