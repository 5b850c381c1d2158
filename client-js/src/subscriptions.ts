import type { IPublishPacket } from 'mqtt';
import { check } from './checks.js';
import type { Connection } from './connection.js';
import { CURSORS_TOPIC, type CursorContext, CursorSubscriber } from './cursor-subscriber.js';
import { SkipcastError } from './error.js';
import { Inbox } from './inbox.js';
import { firstProperty, subscriptionIds } from './message.js';
import { SessionSubscriber } from './session-subscriber.js';
import type { Subscriber } from './subscriber.js';
import { hasWildcard } from './topics.js';
import type { Handler, SubscribeOptions, Subscription } from './types.js';

/** A client's subscriptions. A message finds its own by the subscription identifiers that the broker gives it. */
export class Subscriptions {
  readonly #context: CursorContext;
  readonly #byFilter = new Map<string, Subscriber>();
  readonly #byId = new Map<number, Subscriber>();
  /** Filters that the session may still have. */
  readonly #unsubscribing = new Set<string>();
  #connection: Connection | undefined;
  #lastId = 0;

  constructor(bufferBytes: number, report: (error: SkipcastError) => void) {
    this.#context = {
      inbox: new Inbox(bufferBytes),
      report,
      forget: (subscriber) => this.#forget(subscriber),
      nextId: () => ++this.#lastId,
    };
  }

  /** The first filter that names one topic. */
  get firstTopic(): string | undefined {
    return [...this.#byFilter.keys()].find((filter) => !hasWildcard(filter) && !filter.startsWith('$share/'));
  }

  async subscribe(filter: string, handler: Handler, options: SubscribeOptions): Promise<Subscription> {
    options.signal?.throwIfAborted();
    check(!this.#byFilter.has(filter), `the client has a subscription to ${filter} already`);
    const Kind = options.from !== undefined || options.cursorStore ? CursorSubscriber : SessionSubscriber;
    const subscriber: Subscriber = new Kind(this.#context.nextId(), filter, handler, options, this.#context);
    this.#byFilter.set(filter, subscriber);
    this.#byId.set(subscriber.id, subscriber);
    if (this.#connection) subscriber.connected(this.#connection, true);
    const unsubscribe = () => {
      options.signal?.removeEventListener('abort', unsubscribe);
      this.#forget(subscriber);
      subscriber.close(new SkipcastError('closed', 'it was aborted'));
    };
    options.signal?.addEventListener('abort', unsubscribe);
    await subscriber.opened;
    return { filter, unsubscribe };
  }

  connected(connection: Connection, sessionKept: boolean): void {
    this.#connection = connection;
    for (const filter of this.#unsubscribing) this.#unsubscribe(filter);
    for (const subscriber of this.#byId.values()) subscriber.connected(connection, sessionKept);
  }

  disconnected(error: SkipcastError): void {
    this.#connection = undefined;
    this.#context.inbox.disconnected();
    for (const subscriber of this.#byId.values()) subscriber.disconnected(error);
  }

  received(packet: IPublishPacket, connection: Connection): void {
    const ids = subscriptionIds(packet);
    const subscribers = ids.flatMap((id) => this.#byId.get(id) ?? []);
    const steps =
      packet.topic === CURSORS_TOPIC
        ? [this.#reported(packet, ids[0] ?? 0)]
        : subscribers.map((subscriber) => subscriber.received(packet));
    if (packet.qos === 0 && !steps.some(Boolean)) return;
    this.#context.inbox.add({
      bytes: packet.length ?? 0,
      redelivered: packet.qos > 0 && subscribers.some((subscriber) => subscriber instanceof SessionSubscriber),
      run: async () => {
        for (const step of steps) await step?.();
        connection.acknowledge(packet);
      },
    });
  }

  close(error: SkipcastError): void {
    for (const subscriber of this.#byId.values()) subscriber.close(error);
    this.#byId.clear();
    this.#byFilter.clear();
  }

  #reported(packet: IPublishPacket, reportsId: number): (() => Promise<void>) | undefined {
    const subscriber = this.#byFilter.get(firstProperty(packet, 'filter') ?? '');
    return subscriber instanceof CursorSubscriber
      ? subscriber.reported(reportsId, firstProperty(packet, 'cursor'))
      : undefined;
  }

  #forget(subscriber: Subscriber): void {
    if (this.#byId.delete(subscriber.id)) {
      this.#byFilter.delete(subscriber.filter);
      this.#unsubscribe(subscriber.filter);
    }
  }

  #unsubscribe(filter: string): void {
    this.#unsubscribing.add(filter);
    this.#connection?.unsubscribe(filter, () => this.#unsubscribing.delete(filter));
  }
}
