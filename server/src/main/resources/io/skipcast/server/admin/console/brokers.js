// Each broker and what it carries.

import { bytes, count, duration, plural, sum } from './format.js';
import { lostBrokers, serves } from './notices.js';
import { NONE, badge, bar, brokerChip, colourOf, heading, table } from './widgets.js';

const leader = () => badge('leader', 'accent');

export function brokers({ cluster, overview, reports }) {
  const loads = new Map(overview?.brokers.map(load => [load.name, load]));
  const total = measure => sum([...loads.values()].map(measure));
  const most = Math.max(0, ...[...loads.values()].map(load => load.subscribers));
  const ofLoad = cell => member => (loads.has(member.name) ? cell(loads.get(member.name)) : NONE);
  const number = (title, hint, cell, kind = 'optional') =>
    ({ title, hint, kind: `number ${kind}`, cell: ofLoad(cell) });
  const latency = quantile => load => (load.latency.samples > 0 ? duration(load.latency[quantile]) : NONE);
  const share = load =>
    bar([{ value: load.subscribers, colour: colourOf(load.name, cluster) }], most,
      `${plural(load.subscribers, 'subscriber')}, of which ${count(load.pinned)} cannot be moved`);
  const leads = name => name === cluster.leader && serves(cluster);
  const columns = [
    { title: 'Broker', cell: ({ name }) => [brokerChip(name, cluster), leads(name) && leader()] },
    { title: 'State', cell: member => state(member, cluster, overview) },
    { title: 'MQTT', kind: 'quiet optional', cell: member => member.mqtt || NONE },
    number('Subscribers', null, load => count(load.subscribers), ''),
    { title: 'Load', kind: 'wide optional', cell: ofLoad(share) },
    number('Topics', 'The topics that its subscribers are placed by', load => count(load.topics)),
    number('In/s', 'Publishes a second', load => count(load.perSecond.publishes), ''),
    number('Out/s', 'Deliveries a second', load => count(load.perSecond.deliveries)),
    number('Links/s', 'Sent to other brokers', load => bytes(load.perSecond.linkBytes)),
    number('p50', 'From a QoS 1 or 2 publish to its acknowledgement', latency('medianNanos')),
    number('p99', 'From a QoS 1 or 2 publish to its acknowledgement', latency('p99Nanos')),
  ];
  const absent = [
    ...(reports?.missing ?? []).map(name => ({ name, absence: 'missing' })),
    ...lostBrokers({ cluster, reports }).map(loss => ({ name: loss.broker, absence: 'lost' })),
  ];
  // By name, each once, and as a member if it is one.
  const rows = [...new Map([...absent, ...cluster.brokers].map(row => [row.name, row])).values()]
    .sort((one, other) => (one.name < other.name ? -1 : 1));
  const [sessions, moved] = [total(load => load.sessions), total(load => load.clientsMoved)];
  return [
    heading('Brokers', overview && `${plural(sessions, 'session')} · ${plural(moved, 'client')} moved`),
    table('Brokers', columns, rows, member => member.name),
  ];
}

function state(member, cluster, overview) {
  if (member.absence) {
    return badge(member.absence, 'bad');
  } else if (overview?.silent.includes(member.name)) {
    return badge('silent', 'bad');
  } else if (!serves(cluster)) {
    // Such a broker knows only who was in its last view.
    return member.name === cluster.self ? badge(member.state, 'bad') : badge('unknown', 'warning');
  }
  return [
    badge(member.state, member.state === 'ready' ? 'good' : 'warning'),
    cluster.brokers.length > 1 && !member.replicated && badge('one copy', 'warning'),
  ];
}
