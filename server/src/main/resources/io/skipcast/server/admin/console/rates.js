// The headline figures, each with its recent past.

import { html, svg } from './dom.js';
import { bytes, count, duration, rate } from './format.js';
import { NONE } from './widgets.js';

const TILES = [
  { title: 'Publishes', figure: 'publishes', format: count, unit: '/s' },
  { title: 'Deliveries', figure: 'deliveries', format: count, unit: '/s' },
  { title: 'Subscribers', figure: 'subscribers', format: count },
  { title: 'Worst p99 to acknowledge', figure: 'p99Nanos', format: duration },
  { title: 'Between brokers', figure: 'linkBytes', format: bytes, unit: '/s' },
  { title: 'Drops', figure: 'drops', format: rate, unit: '/s', alarming: true },
];

const WIDTH = 100;
const HEIGHT = 30;

export const rates = ({ history }) =>
  TILES.map(({ title, figure, format, unit, alarming }) => {
    const now = history.at(-1)?.[figure] ?? null;
    return html('div', { class: `panel tile ${alarming && now > 0 ? 'alarming' : ''}`, 'data-key': figure },
      html('h2', {}, title),
      html('p', {}, now === null ? NONE : [format(now), html('small', {}, unit)]),
      sparkline(history.filter(sample => sample[figure] !== null), figure));
  });

/** From 0 to the peak, over as much time as there are samples. */
function sparkline(samples, figure) {
  const frame = {
    class: 'sparkline', viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': true,
  };
  if (samples.length < 2) {
    return svg('svg', frame);
  }
  const since = samples[0].atMillis;
  const span = samples.at(-1).atMillis - since;
  const peak = Math.max(...samples.map(sample => sample[figure])) || 1;
  const points = samples
    .map(sample => [(WIDTH * (sample.atMillis - since)) / span, HEIGHT - 1 - ((HEIGHT - 3) * sample[figure]) / peak])
    .join(' ');
  return svg('svg', frame,
    svg('polygon', { points: `0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}` }),
    svg('polyline', { points }));
}
