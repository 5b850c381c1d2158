import type { IPublishPacket } from 'mqtt';
import { checkString } from './checks.js';
import type { Connection } from './connection.js';
import { callbackFailed, SkipcastError } from './error.js';
import { firstProperty, toMessage } from './message.js';
import { Subscriber, type SubscriberContext } from './subscriber.js';
import type { CursorStore, Handler, Message, SubscribeOptions } from './types.js';

export const CURSORS_TOPIC = '$skipcast/cursor';
const STORE_KEY_PREFIX = 'skipcast.cursor:';

export interface CursorContext extends SubscriberContext {
  /** A subscription identifier that is higher than all before it. */
  nextId(): number;
}

/**
 * A subscription with `from`. The broker forgets it with the connection, so each new one subscribes again, from the last
 * message that was received: the inbox still has those that are not handled yet.
 */
export class CursorSubscriber extends Subscriber {
  readonly #nextId: () => number;
  readonly #store: CursorStore | undefined;
  #from: string;
  /** It is `paused` while the inbox is too full, and Kafka keeps its messages meanwhile. */
  #state: 'loading' | 'inactive' | 'active' | 'paused' = 'loading';
  /** A report with a lower identifier is from an earlier SUBSCRIBE, and may be ahead of this one. */
  #firstReportsId = 0;

  constructor(id: number, filter: string, handler: Handler, options: SubscribeOptions, context: CursorContext) {
    super(id, filter, handler, options, context);
    this.#from = options.from ?? 'now';
    checkString('from', this.#from);
    this.#nextId = context.nextId;
    this.#store = options.cursorStore;
    this.#load().catch((cause) => this.fail(callbackFailed('the cursor store', cause)));
  }

  connected(connection: Connection): void {
    this.connection = connection;
    this.ask();
  }

  override disconnected(error: SkipcastError): void {
    super.disconnected(error);
    if (this.#state === 'active') this.#state = 'inactive';
    // The broker does not say whose gap ended the connection, and may accept the cursor again. So each is told.
    if (error.code === 'gap' && this.#isFromCursor()) this.gap = error.message;
  }

  received(packet: IPublishPacket): (() => Promise<void>) | undefined {
    const cursor = firstProperty(packet, 'cursor');
    return this.#accept(cursor, toMessage(packet, cursor));
  }

  /** Reports move the cursor on while nothing matches, so that it does not grow too old. */
  reported(reportsId: number, cursor: string | undefined): (() => Promise<void>) | undefined {
    return reportsId >= this.#firstReportsId ? this.#accept(cursor) : undefined;
  }

  protected ask(): void {
    const connection = this.connection;
    if (!connection || this.#state !== 'inactive') return;
    this.#firstReportsId = this.#nextId();
    connection.subscribe({ filter: CURSORS_TOPIC, qos: 1, id: this.#firstReportsId, properties: {} }, () => {});
    const properties = { ...this.request.properties, from: this.#from };
    connection.subscribe({ ...this.request, properties }, (error, cursor) => {
      if (error?.code === 'gap' && this.#isFromCursor()) {
        this.gap = error.message;
        this.#from = 'now';
        this.ask();
      } else if (error) {
        this.refused(error);
      } else if (cursor === undefined) {
        this.fail(new SkipcastError('refused', 'the broker gave no cursor'));
      } else {
        this.#state = 'active';
        this.#from = cursor;
        this.granted();
        this.context.inbox.add({ bytes: cursor.length, run: () => this.#finish(cursor) });
      }
    });
  }

  /** A time that lies too far back is the caller's mistake, and no gap in what it has had. */
  #isFromCursor(): boolean {
    return !/^(now$|earliest$|\d)/.test(this.#from);
  }

  #accept(cursor: string | undefined, message?: Message): (() => Promise<void>) | undefined {
    if (this.#state !== 'active') return undefined;
    if (this.context.inbox.full) {
      this.#pause();
      return undefined;
    }
    this.#from = cursor ?? this.#from;
    return () => this.#finish(cursor, message);
  }

  #pause(): void {
    this.#state = 'paused';
    this.connection?.unsubscribe(this.filter, () => {});
    const run = () => {
      this.#state = 'inactive';
      this.ask();
    };
    this.context.inbox.add({ bytes: 0, run });
  }

  async #finish(cursor: string | undefined, message?: Message): Promise<void> {
    if (this.closed) return;
    if (message) await this.handle(message);
    const store = this.#store;
    if (store && cursor !== undefined) {
      await this.guard('the cursor store', () => store.setItem(STORE_KEY_PREFIX + this.filter, cursor));
    }
  }

  async #load(): Promise<void> {
    this.#from = (await this.#store?.getItem(STORE_KEY_PREFIX + this.filter)) || this.#from;
    this.#state = 'inactive';
    this.ask();
  }
}
