import type { SkipcastError } from './error.js';

/** Times are in milliseconds. */
export interface ClientOptions {
  /** A token, or a function that gives one. The function is called again before a JWT expires. */
  token?: string | (() => string | Promise<string>);
  username?: string;
  password?: string;
  /** The topic by which the cluster places this client, or `false`. Left out, its first filter with no wildcard. */
  placeBy?: string | false;
  /** Where the cluster may send the client and its credentials, beside the hosts of its URLs: names, or `*.example.com`. */
  allowHosts?: readonly string[];
  /** Left out, a random one. */
  clientId?: string;
  /** How long to try for the first connection: 30,000, or `Infinity`. After that one the client keeps trying. */
  connectTimeout?: number;
  /** The ceiling of the random delay before a reconnect. It doubles from `first` (250) to `max` (10,000). */
  reconnectDelay?: { first: number; max: number };
  /** How long the cluster keeps the messages of subscriptions without `from` while the client is away: 60,000. */
  sessionExpiry?: number;
  /** The limit on messages that wait for handlers, and also on publishes that wait for the broker: 8 MiB. */
  bufferBytes?: number;
  onStatus?: (status: Status) => void;
  /** Hears the errors that no promise can report. Left out, `console.error`. */
  onError?: (error: SkipcastError) => void;
}

export type Status =
  | { readonly state: 'connecting' }
  /** `moved` is true if the cluster sent the client here from a working connection. */
  | { readonly state: 'connected'; readonly url: string; readonly moved: boolean }
  | { readonly state: 'reconnecting'; readonly error: SkipcastError }
  /** There is no error after `close()`. */
  | { readonly state: 'closed'; readonly error?: SkipcastError };

export interface SubscribeOptions {
  /** Replays a Kafka route from `'now'`, `'earliest'`, a time back such as `'10m'`, or a cursor. It then resumes by cursor. */
  from?: string;
  /** Keeps the cursor for the next page load or run, and then takes the place of `from`. `sessionStorage` will do. */
  cursorStore?: CursorStore;
  /** Only the messages that match, such as `json.price > 10 and header.region = eu`. */
  where?: string;
  /** At most so many messages a second of each topic. The newest always arrives. */
  maxRate?: number;
  /** Left out, 1. */
  qos?: 0 | 1;
  /** Messages were missed for good. The subscription is live again, and later messages wait for this to finish. */
  onGap?: (reason: string) => unknown;
  /** Unsubscribes, even before the broker has answered. */
  signal?: AbortSignal;
}

/** The part of Web Storage that the client needs. It may be asynchronous. */
export interface CursorStore {
  getItem(key: string): string | null | undefined | Promise<string | null | undefined>;
  setItem(key: string, cursor: string): unknown;
}

export interface Subscription {
  readonly filter: string;
  /** The handler gets no further message. */
  unsubscribe(): void;
}

export interface Message {
  readonly topic: string;
  readonly payload: Uint8Array;
  readonly retained: boolean;
  /** Its place in Kafka, if its subscription has `from`. */
  readonly cursor: string | undefined;
  /** MQTT's user properties, which hold a Kafka record's headers. Of a name that repeats, the last. */
  readonly properties: Readonly<Record<string, string>>;
  text(): string;
  json<T = unknown>(): T;
}

/** If it returns a promise, the client's next message waits for that. */
export type Handler = (message: Message) => unknown;

export interface PublishOptions {
  /** Left out, 1. */
  qos?: 0 | 1;
  retain?: boolean;
  properties?: Readonly<Record<string, string>>;
}

export interface Client {
  readonly clientId: string;
  readonly status: Status;
  /** Resolves once the subscription is active. A client takes each filter once. */
  subscribe(filter: string, handler: Handler, options?: SubscribeOptions): Promise<Subscription>;
  /** Resolves once the broker has acknowledged, or at QoS 0 once it is sent. While the client is offline, it waits. */
  publish(topic: string, payload: string | Uint8Array, options?: PublishOptions): Promise<void>;
  /** Asks the token callback now, for example because the user's rights have changed. */
  renewToken(): Promise<void>;
  /** Gives unfinished publishes up to 5 s, and ends the connection and the session. */
  close(): Promise<void>;
}
