// The graph that the last election built, with its nodes on an ellipse.

import { svg } from './dom.js';
import { legible, plural } from './format.js';
import { colourOf, drawing, empty, heading } from './widgets.js';

const LABEL_ROOM = 90;
const MARGIN = 16;

export function election({ cluster }, width) {
  const { graph, nodes, edges, messagesSent } = cluster.election;
  const names = Object.keys(graph).sort();
  if (names.length === 0) {
    return [heading('Election'), empty('No election has finished yet.')];
  }
  const height = Math.min(320, Math.max(112, 16 * names.length));
  const places = arrange(names, width, height);
  const lines = names.flatMap(from =>
    graph[from].filter(to => from < to && places.has(to)).map(to => {
      const [start, end] = [places.get(from), places.get(to)];
      return svg('line', { class: 'edge', x1: start.x, y1: start.y, x2: end.x, y2: end.y });
    }));
  const summary = `${plural(nodes, 'node')} · ${plural(edges, 'edge')}`;
  const sent = `${plural(messagesSent, 'message')} sent`;
  return [
    heading('Election', cluster.leader === null ? 'under way' : `${summary} · ${sent}`),
    drawing(width, height, summary, lines, names.map(name => node(name, places.get(name), cluster, graph[name]))),
  ];
}

function arrange(names, width, height) {
  const radiusY = names.length > 1 ? height / 2 - MARGIN : 0;
  const radiusX = Math.min(width / 2 - LABEL_ROOM, 2 * radiusY);
  return new Map(names.map((name, index) => {
    const angle = (2 * Math.PI * index) / names.length;
    const x = width / 2 - radiusX * Math.cos(angle);
    return [name, { x, y: height / 2 - radiusY * Math.sin(angle), onLeft: x < width / 2 - 1 }];
  }));
}

function node(name, { x, y, onLeft }, cluster, neighbours) {
  const leads = name === cluster.leader;
  return svg('g', { class: `node ${colourOf(name, cluster)}` },
    svg('title', {}, `${name}, linked to ${neighbours.join(', ') || 'no other'}`),
    leads && svg('circle', { class: 'halo', cx: x, cy: y, r: 11 }),
    svg('circle', { cx: x, cy: y, r: 7 }),
    svg('text', { x: x + (onLeft ? -16 : 16), y, 'text-anchor': onLeft ? 'end' : 'start' },
      legible(name, 12), leads && svg('tspan', { class: 'quiet' }, ' leads')));
}
