// The topics against the threshold. Two plots share the popularity axis: on the left the topics by rank, and on the
// right the Lambert-W curve, whose height at this cluster's costs is the threshold.

import { linkTo } from './address.js';
import { html, svg } from './dom.js';
import { count, duration, figure, legible, percent, plural, rate } from './format.js';
import { drawing, empty, facts, heading, modeOf } from './widgets.js';

const HEIGHT = 236;
const TOP = 12;
const BOTTOM = HEIGHT - 36;
const LEFT = 52;
const GAP = 22;
const CURVE_SHARE = 0.27;
const CURVE_STEPS = 48;
const MODES = ['aggregated', 'guarded', 'distributed'];

const symbol = (letter, subscript) => [html('i', {}, letter), html('sub', {}, subscript)];

const label = (x, y, anchor, words, kind = 'tick') => svg('text', { class: kind, x, y, 'text-anchor': anchor }, words);

/** The inverse of p* = W(z·e^z) / z needs no W. It gives t_p·s_unit / t_c, which is -z / ln 2. */
const costRatioAt = threshold => (threshold < 1 ? -Math.log2(threshold) / (1 - threshold) : 1 / Math.LN2);

export function placement({ overview, topicName }, width) {
  if (!overview) {
    return [heading('Placement'), empty('The brokers have not reported.')];
  }
  const { model, largest } = overview;
  const cost = ({ picos, source }) => [duration(picos / 1000), html('small', {}, source)];
  return [
    heading('Placement', MODES.map(mode => html('span', { class: `mode ${mode}` }, mode))),
    plot(model, largest, topicName, width),
    facts([
      [['Threshold ', html('i', {}, 'p*')], model.threshold < 1 ? percent(model.threshold) : 'none'],
      [['Hop ', symbol('t', 'c')], cost(model.hop)],
      [['Subscriber ', symbol('t', 'p')], cost(model.subscriber)],
      [['Per broker ', symbol('s', 'unit')], count(model.unit)],
      ['Plan', model.planVersion > 0 ? count(model.planVersion) : 'none yet'],
    ]),
  ];
}

function plot(model, topics, chosen, width) {
  const smallest = Math.min(0.02, ...topics.map(topic => topic.popularity));
  // The threshold can be 1e-300, so it may stretch the axis only a little beyond the topics.
  const decades = Math.ceil(-Math.log10(0.8 * Math.min(smallest, Math.max(model.threshold, smallest / 10))));
  const y = share => TOP + (BOTTOM - TOP) * Math.min(1, -Math.log10(share) / decades);
  const right = width - 8;
  const curveLeft = right - CURVE_SHARE * width;
  const ranksRight = curveLeft - GAP;
  const grid = Array.from({ length: decades + 1 }, (_, decade) => 10 ** -decade).map(share => [
    svg('path', { class: 'grid', d: `M${LEFT} ${y(share)}H${ranksRight}M${curveLeft} ${y(share)}H${right}` }),
    label(LEFT - 8, y(share), 'end', percent(share)),
  ]);
  const level = y(model.threshold);
  // The topics fall from left to right, so a low line has room on the left and a high one on the right.
  const verdictPlace = model.threshold < 3 * smallest
    ? [LEFT + 6, level - 10, 'start']
    : [ranksRight - 6, level + (level < TOP + 24 ? 12 : -10), 'end'];
  return drawing(width, HEIGHT, 'The share of subscribers of each topic in the list of topics, against the threshold',
    svg('rect', { class: 'above', x: LEFT, y: TOP, width: ranksRight - LEFT, height: level - TOP }),
    svg('g', {}, grid),
    curve(model, decades, y, curveLeft, right),
    label(...verdictPlace, verdict(model.threshold, decades), 'verdict'),
    ranks(topics, chosen, model, y, ranksRight));
}

function verdict(threshold, decades) {
  if (threshold >= 1) {
    return 'no threshold at these costs: aggregating always wins';
  }
  return `p* = ${percent(threshold)}${threshold < 10 ** -decades ? ', below this scale' : ''}`;
}

function curve(model, decades, y, left, right) {
  const ratio = (model.subscriber.picos * model.unit) / Math.max(1, model.hop.picos);
  const most = 2 * Math.ceil(costRatioAt(10 ** -decades) / 2);
  const x = value => left + (right - left) * Math.min(1, value / most);
  const points = Array.from({ length: CURVE_STEPS + 1 }, (_, step) => 10 ** ((-decades * step) / CURVE_STEPS))
    .map(threshold => [x(costRatioAt(threshold)), y(threshold)]);
  return svg('g', {},
    svg('polyline', { class: 'curve', points: [[left, TOP], ...points].join(' ') }),
    svg('path', { class: 'threshold', d: `M${LEFT} ${y(model.threshold)}H${x(ratio)}V${BOTTOM}` }),
    svg('circle', { class: 'here', cx: x(ratio), cy: y(model.threshold), r: 4 }),
    label(right, TOP + 12, 'end', 'Lambert W', 'verdict'),
    [0, most / 2, most].map(value => label(x(value), BOTTOM + 12, 'middle', figure(value))),
    label((left + right) / 2, HEIGHT - 8, 'middle', [
      't', subscript('p', ' · s'), subscript('unit', ' / t'), subscript('c', ` = ${figure(ratio)}`),
    ]));
}

const subscript = (lowered, after) =>
  [svg('tspan', { dy: 3, 'font-size': 9 }, lowered), svg('tspan', { dy: -3 }, after)];

function ranks(topics, chosen, model, y, right) {
  const last = Math.max(10, topics.length);
  const x = rank => LEFT + 14 + ((right - LEFT - 24) * Math.log(rank)) / Math.log(last);
  const busiest = Math.max(1, ...topics.map(topic => topic.publishesPerSecond));
  const dots = topics.map((topic, index) => {
    const [cx, cy] = [x(index + 1), y(topic.popularity)];
    const r = 2.5 + 4 * Math.sqrt(topic.publishesPerSecond / busiest);
    const href = linkTo({ topic: topic.topic });
    const load = `${plural(topic.subscribers, 'subscriber')}, ${rate(topic.publishesPerSecond)} publishes/s`;
    // The list beside the plot has the same links, so the keyboard skips these.
    return svg('a', { class: `dot ${modeOf(topic)}`, href, tabindex: -1, 'data-key': topic.topic },
      svg('title', {}, `${legible(topic.topic)}\n${load}`),
      hasOwnThreshold(topic, model) && svg('path', { class: 'own', d: `M${cx - 5} ${y(topic.threshold)}h10` }),
      topic.topic === chosen && svg('circle', { class: 'halo', cx, cy, r: r + 3.5 }),
      svg('circle', { cx, cy, r }));
  });
  return svg('g', {},
    [1, 2, 5, 10, 20, 50, 100].filter(rank => rank <= last).map(rank => label(x(rank), BOTTOM + 12, 'middle', rank)),
    label((LEFT + right) / 2, HEIGHT - 8, 'middle',
      right > 360 ? 'share of subscribers, by rank; busier is bigger' : 'share, by rank'),
    dots);
}

const hasOwnThreshold = (topic, model) => Math.abs(topic.threshold - model.threshold) > 0.01 * model.threshold;
