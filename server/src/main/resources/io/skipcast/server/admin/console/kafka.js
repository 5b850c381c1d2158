// This broker's share of the Kafka routes.

import { html } from './dom.js';
import { bytes, count, legible, moment, rate } from './format.js';
import { NONE, badge, empty, heading, name, table } from './widgets.js';

const isInbound = route => route.direction === 'in';

const routeName = route => [html('span', { class: 'direction' }, route.direction), name(route.route)];

const state = route => badge(route.state, route.state === 'running' ? 'good' : 'warning');

const COLUMNS = [
  { title: 'Route', kind: 'names', cell: routeName },
  { title: 'State', cell: state },
  { title: 'Records/s', kind: 'number', cell: route => rate(route.perSecond) },
  { title: 'Lag', hint: 'In: offsets behind. Out: bytes not yet acknowledged.', kind: 'number', cell: lag },
];

export function kafka({ cluster, plugins, replays }) {
  const title = heading('Kafka', `on broker ${cluster.self}`);
  const bridge = plugins?.plugins.find(plugin => plugin.name === 'kafka');
  if (bridge?.failure) {
    return [title, html('p', { class: 'problem' }, `The bridge is not running: ${legible(bridge.failure)}`)];
  }
  const routes = ['in', 'out'].flatMap(direction =>
    (bridge?.details[direction] ?? []).map(route => ({ ...route, direction })));
  if (routes.length === 0) {
    return [title, empty(plugins ? 'No Kafka route is configured.' : 'The broker has not reported.')];
  }
  const errors = routes.filter(route => route.lastError).map(({ route, lastError }) =>
    html('p', { class: 'problem' },
      name(route), ` last failed at ${moment(lastError.at)}: ${legible(lastError.message)}`));
  const causes = routes.filter(route => route.cause).map(({ route, cause }) =>
    html('p', { class: 'problem' }, name(route), `: ${legible(cause)}`));
  const list = table('Routes', COLUMNS, routes, route => `${route.direction} ${route.route}`);
  return [title, list, replayLine(replays), causes, errors];
}

function replayLine(replays) {
  if (!replays || replays.started + replays.gaps + replays.refused === 0) {
    return [];
  }
  return html('p', {},
    `Replays: ${count(replays.catchingUp)} catching up, with ${bytes(replays.cacheBytes)} cached. `,
    `So far ${count(replays.started)} started, ${count(replays.messages)} messages replayed, `,
    `${count(replays.fellBehind)} fell behind, ${count(replays.gaps)} met a gap `,
    `and ${count(replays.refused)} were refused.`);
}

function lag(route) {
  if (!isInbound(route)) {
    return bytes(route.pendingBytes);
  }
  // Out of touch with Kafka, a reader does not know how far behind it is.
  return ['waiting', 'connecting', 'stopped'].includes(route.state) ? NONE : count(route.lag);
}
