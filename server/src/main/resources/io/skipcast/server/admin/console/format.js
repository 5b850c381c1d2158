// Numbers with their units, and users' text made safe to read.

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const rough = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const conjunction = new Intl.ListFormat('en-GB');

/** Characters that cannot be seen, or that reorder the text around them. */
const HIDDEN = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu;

export const count = value => whole.format(value);

export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const rate = value => (value > 0 && value < 9.95 ? value.toFixed(1) : count(value));

export const figure = value =>
  (value > 0 && value < 9e-5 ? Number(value.toPrecision(2)).toExponential() : rough.format(value));

export const percent = share => `${figure(100 * share)}%`;

export const bytes = value => scaled(value, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

export const duration = nanos => scaled(nanos, 1000, ['ns', 'µs', 'ms', 's']);

export const sum = values => values.reduce((total, value) => total + value, 0);

export const brokersInWords = names => `broker${names.length === 1 ? '' : 's'} ${conjunction.format(names)}`;

/** In the reader's own time zone, with the date unless that is today's. */
export function moment(when) {
  const date = new Date(when);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}

/** At most so many characters of the text, with the hidden ones spelt out. */
export function legible(text, maxCharacters = 300) {
  const characters = [...text.slice(0, 2 * maxCharacters + 1)];
  const short = characters.length > maxCharacters ? `${characters.slice(0, maxCharacters - 1).join('')}…` : text;
  return short.replace(HIDDEN, hidden => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function scaled(value, step, units) {
  return value < 999.5 || units.length === 1
    ? `${figure(value)} ${units[0]}`
    : scaled(value / step, step, units.slice(1));
}
