import { check, checkQos, checkString } from './checks.js';
import type { Connection, Outgoing } from './connection.js';
import { because, SkipcastError } from './error.js';
import { Pace } from './pace.js';
import { isBadPacket, Reason } from './reasons.js';
import { checkTopic } from './topics.js';
import type { PublishOptions } from './types.js';

const ENTRY_OVERHEAD_BYTES = 200;
const utf8 = new TextEncoder();

interface Entry {
  readonly message: Outgoing;
  readonly bytes: number;
  readonly settle: (error?: SkipcastError) => void;
}

/** The publishes that have no answer yet. They go out in order, and again on the next connection. */
export class Outbox {
  readonly #limitBytes: number;
  #waiting: Entry[] = [];
  readonly #inFlight = new Set<Entry>();
  readonly #pace = new Pace();
  #bytes = 0;
  #connection: Connection | undefined;
  #onEmpty: (() => void) | undefined;

  constructor(limitBytes: number) {
    this.#limitBytes = limitBytes;
  }

  publish(topic: string, payload: string | Uint8Array, options: PublishOptions): Promise<void> {
    const message = outgoing(topic, payload, options);
    const bytes =
      ENTRY_OVERHEAD_BYTES + topic.length + message.payload.length + JSON.stringify(message.properties).length;
    // Nothing acknowledges QoS 0, so those messages wait in the socket.
    if (this.#bytes + bytes + (this.#connection?.bufferedBytes ?? 0) > this.#limitBytes) {
      const why = `the publishes that wait for the broker would pass bufferBytes (${this.#limitBytes})`;
      throw new SkipcastError('buffer-full', `cannot publish to ${topic}: ${why}`);
    }
    return new Promise((resolve, reject) => {
      const settle = (error?: SkipcastError) =>
        error ? reject(because(`cannot publish to ${topic}`, error)) : resolve();
      this.#bytes += bytes;
      this.#waiting.push({ message, bytes, settle });
      this.#send();
    });
  }

  connected(connection: Connection): void {
    this.#connection = connection;
    this.#send();
  }

  /** A broker that moves the client has answered all that it read, so what is sent again is then no repeat. */
  disconnected(error: SkipcastError): void {
    this.#connection = undefined;
    const unanswered = [...this.#inFlight];
    this.#inFlight.clear();
    this.#pace.cancelRetry();
    if (error.reasonCode === Reason.rateTooHigh) this.#pace.slowDown(unanswered.length);
    if (isBadPacket(error)) {
      for (const entry of unanswered) this.#finish(entry, error);
    } else {
      this.#waiting = [...unanswered, ...this.#waiting];
    }
  }

  whenEmpty(): Promise<void> {
    return new Promise((resolve) => {
      this.#onEmpty = resolve;
      if (this.#bytes === 0) resolve();
    });
  }

  abandon(error: SkipcastError): void {
    this.disconnected(error);
    for (const entry of this.#waiting.splice(0)) this.#finish(entry, error);
  }

  #send(): void {
    const connection = this.#connection;
    // One place in the broker's window is kept for a token.
    while (connection && this.#inFlight.size < Math.max(1, connection.receiveMaximum - 1)) {
      const entry = this.#waiting[0];
      if (!entry || !this.#pace.take(() => this.#send())) return;
      this.#waiting.shift();
      this.#inFlight.add(entry);
      connection.publish(entry.message, (error) => {
        if (!this.#inFlight.delete(entry)) return;
        this.#finish(entry, error);
        // At QoS 0 this runs inside the loop, which must not nest.
        if (entry.message.qos > 0) this.#send();
      });
    }
  }

  #finish(entry: Entry, error: SkipcastError | undefined): void {
    this.#bytes -= entry.bytes;
    entry.settle(error);
    if (this.#bytes === 0) this.#onEmpty?.();
  }
}

function outgoing(topic: string, payload: string | Uint8Array, options: PublishOptions): Outgoing {
  checkTopic('a topic', topic);
  check(
    typeof payload === 'string' || payload instanceof Uint8Array,
    'a payload is a string or a Uint8Array; for an object, use JSON.stringify',
  );
  const properties = { ...options.properties };
  for (const [name, value] of Object.entries(properties)) {
    checkString("a property's name", name);
    checkString(`the property ${name}`, value);
  }
  const bytes = typeof payload === 'string' ? utf8.encode(payload) : new Uint8Array(payload);
  return { topic, payload: bytes, qos: checkQos(options.qos), retain: options.retain ?? false, properties };
}
