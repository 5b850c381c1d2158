// The tree that a publish takes, from the publisher's broker on the left.

import { svg } from './dom.js';
import { count, legible } from './format.js';
import { colourOf, drawing } from './widgets.js';

const ROW = 38;
const BOX_HEIGHT = 26;
const GAP = 44;
const CHARACTER_WIDTH = 7.5;
const MAX_NAME_CHARACTERS = 14;

/** @param seated the topic's subscriptions, by broker */
export function tree(hops, seated, cluster) {
  const { places, rows } = arrange(cluster.self, hops);
  const seats = new Map(Object.entries(seated).map(([broker, subscribers]) => [broker, count(subscribers)]));
  const widest = Math.max(...[...places.keys()].map(broker =>
    legible(broker, MAX_NAME_CHARACTERS).length + (seats.get(broker)?.length ?? 0)));
  const boxWidth = 48 + CHARACTER_WIDTH * widest;
  const x = broker => 1 + places.get(broker).depth * (boxWidth + GAP);
  const y = broker => (places.get(broker).row + 0.5) * ROW;
  const edges = hops.map(({ from, to }) => {
    const [start, end] = [x(from) + boxWidth, x(to) - 2];
    const middle = (start + end) / 2;
    const arrowhead = 'm-5 -4l5 4l-5 4';
    const bend = `C${middle} ${y(from)} ${middle - 6} ${y(to)} ${end - 6} ${y(to)}`;
    return svg('path', { class: 'edge', d: `M${start} ${y(from)}${bend}h6${arrowhead}` });
  });
  const boxes = [...places.keys()].map(broker =>
    svg('g', { class: `node ${colourOf(broker, cluster)}`, transform: `translate(${x(broker)} ${y(broker)})` },
      svg('title', {}, `${broker}: ${seats.get(broker) ?? 'no'} subscriptions`),
      svg('rect', { y: -BOX_HEIGHT / 2, width: boxWidth, height: BOX_HEIGHT, rx: 6 }),
      svg('circle', { cx: 13, r: 4 }),
      svg('text', { x: 23 }, legible(broker, MAX_NAME_CHARACTERS)),
      svg('text', { class: 'quiet', x: boxWidth - 9, 'text-anchor': 'end' }, seats.get(broker))));
  const width = Math.max(...[...places.keys()].map(x)) + boxWidth + 1;
  const inWords = hops.map(({ from, to }) => `${from} to ${to}`).join(', ') || `${cluster.self} alone`;
  return drawing(width, rows * ROW, inWords, edges, boxes);
}

/** Each leaf takes a row, and a parent sits midway between its children. */
function arrange(root, hops) {
  const places = new Map();
  let rows = 0;
  const visit = (broker, depth) => {
    const below = hops.filter(hop => hop.from === broker).map(hop => visit(hop.to, depth + 1));
    const row = below.length > 0 ? (below[0] + below.at(-1)) / 2 : rows++;
    places.set(broker, { depth, row });
    return row;
  };
  visit(root, 0);
  return { places, rows };
}
