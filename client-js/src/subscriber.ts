import type { IPublishPacket } from 'mqtt';
import { check, checkPositive, checkQos, checkString } from './checks.js';
import type { Connection, SubscribeRequest } from './connection.js';
import { because, callbackFailed, SkipcastError } from './error.js';
import type { Inbox } from './inbox.js';
import { isBadPacket } from './reasons.js';
import { after, type Timer } from './timers.js';
import { checkFilter } from './topics.js';
import type { Handler, SubscribeOptions } from './types.js';

const RETRY_MILLIS = 1_000;

/** What a subscriber needs of its client. */
export interface SubscriberContext {
  readonly inbox: Inbox;
  report(error: SkipcastError): void;
  /** The broker has refused the subscription for good. */
  forget(subscriber: Subscriber): void;
}

/** One call of `subscribe`, from connection to connection. Its two kinds differ in how they get what they missed. */
export abstract class Subscriber {
  readonly filter: string;
  /** Settles with the broker's first answer. */
  readonly opened: Promise<void>;
  protected readonly request: SubscribeRequest;
  protected readonly context: SubscriberContext;
  protected connection: Connection | undefined;
  /** Told once the subscription is active again, so that what the application then fetches misses nothing. */
  protected gap: string | undefined;
  readonly #handler: Handler;
  readonly #onGap: SubscribeOptions['onGap'];
  #opening: { resolve(): void; reject(error: SkipcastError): void } | undefined;
  #retry: Timer | undefined;
  #closed = false;

  constructor(id: number, filter: string, handler: Handler, options: SubscribeOptions, context: SubscriberContext) {
    checkFilter(filter);
    check(typeof handler === 'function', 'subscribe takes a filter, a function, and then any options');
    const properties: Record<string, string> = {};
    if (options.where !== undefined) {
      checkString('where', options.where);
      properties.where = options.where;
    }
    if (options.maxRate !== undefined) properties['max-rate'] = String(checkPositive('maxRate', options.maxRate));
    this.filter = filter;
    this.request = { filter, qos: checkQos(options.qos), id, properties };
    this.context = context;
    this.#handler = handler;
    this.#onGap = options.onGap;
    this.opened = new Promise((resolve, reject) => {
      this.#opening = { resolve, reject };
    });
  }

  get id(): number {
    return this.request.id;
  }

  abstract connected(connection: Connection, sessionKept: boolean): void;

  /** Gives the work of handling the message, or nothing if it is not to be handled. */
  abstract received(packet: IPublishPacket): (() => Promise<void>) | undefined;

  /** Sends SUBSCRIBE, if there is a connection. */
  protected abstract ask(): void;

  disconnected(error: SkipcastError): void {
    this.connection = undefined;
    clearTimeout(this.#retry);
    if (this.#opening && isBadPacket(error)) this.fail(error);
  }

  close(error: SkipcastError): void {
    this.#closed = true;
    this.connection = undefined;
    clearTimeout(this.#retry);
    this.#opening?.reject(because(`cannot subscribe to ${this.filter}`, error));
  }

  protected get closed(): boolean {
    return this.#closed;
  }

  protected granted(): void {
    this.#opening?.resolve();
    this.#opening = undefined;
    this.tellGap();
  }

  /** The first refusal is the caller's to deal with. Later ones are tried again, if that may help. */
  protected refused(error: SkipcastError): void {
    if (this.#opening || error.code !== 'unavailable') this.fail(error);
    else this.#retry = after(RETRY_MILLIS * (1 + 2 * Math.random()), () => this.ask());
  }

  protected fail(error: SkipcastError): void {
    if (this.#closed) return;
    if (!this.#opening) this.context.report(because(`the subscription to ${this.filter} has ended`, error));
    this.context.forget(this);
    this.close(error);
  }

  protected tellGap(): void {
    const reason = this.gap;
    if (reason === undefined) return;
    this.gap = undefined;
    const onGap =
      this.#onGap ?? (() => this.context.report(new SkipcastError('gap', `${this.filter} has a gap: ${reason}`)));
    this.context.inbox.add({ bytes: 0, run: () => this.#closed || this.guard('onGap', () => onGap(reason)) });
  }

  protected handle(...message: Parameters<Handler>): Promise<void> {
    return this.guard('the handler', () => this.#handler(...message));
  }

  protected async guard(name: string, callback: () => unknown): Promise<void> {
    try {
      await callback();
    } catch (cause) {
      this.context.report(callbackFailed(`${name} of ${this.filter}`, cause));
    }
  }
}
