import { SkipcastError } from './error.js';

const MAX_STRING_BYTES = 0xffff;
const utf8 = new TextEncoder();

export function check(condition: boolean, rule: string): asserts condition {
  if (!condition) throw new SkipcastError('invalid', rule);
}

/** A broker would close the connection over a string that MQTT does not allow. */
export function checkString(name: string, text: unknown): asserts text is string {
  check(typeof text === 'string', `${name} must be a string, not ${typeof text}`);
  check(!text.includes('\0'), `${name} cannot hold the character U+0000`);
  check(utf8.encode(text).length <= MAX_STRING_BYTES, `${name} is over ${MAX_STRING_BYTES} bytes long`);
}

export function checkPositive(name: string, value: number): number {
  check(typeof value === 'number' && value > 0, `${name} must be a number above 0, not ${value}`);
  return value;
}

export function checkQos(qos: number = 1): 0 | 1 {
  check(qos === 0 || qos === 1, `qos must be 0 or 1, not ${qos}`);
  return qos;
}
