import { check, checkPositive, checkString } from './checks.js';
import { Connection, type Ending, type Hello } from './connection.js';
import { Credentials } from './credentials.js';
import { because, callbackFailed, SkipcastError } from './error.js';
import { Outbox } from './outbox.js';
import { type Attempt, ReconnectPolicy } from './reconnect-policy.js';
import { Subscriptions } from './subscriptions.js';
import { after, type Timer, within } from './timers.js';
import { checkTopic } from './topics.js';
import { brokerUrl, TrustedHosts } from './trusted-hosts.js';
import type {
  Client,
  ClientOptions,
  Handler,
  PublishOptions,
  Status,
  SubscribeOptions,
  Subscription,
} from './types.js';

const DEFAULTS = {
  connectTimeout: 30_000,
  reconnectDelay: { first: 250, max: 10_000 },
  sessionExpiry: 60_000,
  bufferBytes: 8 << 20,
};
const CLOSE_MILLIS = 5_000;
const NEVER_EXPIRES = 0xffff_ffff;

/** Makes one connection after another, and tells the other parts of each. */
export class SkipcastClient implements Client {
  readonly clientId: string;
  readonly #options: ClientOptions;
  readonly #sessionExpirySeconds: number;
  readonly #policy: ReconnectPolicy;
  readonly #credentials: Credentials;
  readonly #subscriptions: Subscriptions;
  readonly #outbox: Outbox;
  readonly #firstConnectionTimer: Timer;
  #reconnectTimer: Timer | undefined;
  #status: Status = { state: 'connecting' };
  #connection: Connection | undefined;
  #hasSession = false;
  #sessionInDoubt = false;
  #closing: Promise<void> | undefined;

  constructor(urls: readonly string[], options: ClientOptions) {
    check(Array.isArray(urls) && urls.length > 0, 'connect needs the URL of a broker');
    if (options.placeBy) checkTopic('placeBy', options.placeBy);
    this.clientId = options.clientId || `js-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
    checkString('clientId', this.clientId);
    this.#options = options;
    const sessionExpiry = checkPositive('sessionExpiry', options.sessionExpiry ?? DEFAULTS.sessionExpiry);
    this.#sessionExpirySeconds = Math.min(Math.ceil(sessionExpiry / 1_000), NEVER_EXPIRES);
    const bootstrap = urls.map(brokerUrl);
    const { first, max } = options.reconnectDelay ?? DEFAULTS.reconnectDelay;
    this.#policy = new ReconnectPolicy({
      bootstrap,
      trusted: new TrustedHosts(bootstrap, options.allowHosts ?? []),
      delay: { first: checkPositive('reconnectDelay.first', first), max: checkPositive('reconnectDelay.max', max) },
    });
    const bufferBytes = checkPositive('bufferBytes', options.bufferBytes ?? DEFAULTS.bufferBytes);
    this.#credentials = new Credentials(options, (error) => this.#report(error));
    this.#subscriptions = new Subscriptions(bufferBytes, (error) => this.#report(error));
    this.#outbox = new Outbox(bufferBytes);
    const timeout = checkPositive('connectTimeout', options.connectTimeout ?? DEFAULTS.connectTimeout);
    this.#firstConnectionTimer = after(timeout, () => this.#giveUp(timeout));
    void this.#connect(false);
  }

  get status(): Status {
    return this.#status;
  }

  async subscribe(filter: string, handler: Handler, options: SubscribeOptions = {}): Promise<Subscription> {
    this.#checkOpen(`cannot subscribe to ${filter}`);
    return this.#subscriptions.subscribe(filter, handler, options);
  }

  async publish(topic: string, payload: string | Uint8Array, options: PublishOptions = {}): Promise<void> {
    this.#checkOpen(`cannot publish to ${topic}`);
    return this.#outbox.publish(topic, payload, options);
  }

  async renewToken(): Promise<void> {
    this.#checkOpen('cannot renew the token');
    return this.#credentials.renew();
  }

  close(): Promise<void> {
    this.#subscriptions.close(closed());
    this.#closing ??= within(CLOSE_MILLIS, this.#outbox.whenEmpty(), () => {}).then(() => this.#end());
    return this.#closing;
  }

  async #connect(moved: boolean): Promise<void> {
    const attempt = this.#policy.next;
    let openedAtMillis: number | undefined;
    try {
      // This also lets the caller of connect() subscribe first, which gives the topic to be placed by.
      const login = await this.#credentials.login();
      if (this.#status.state === 'closed') return;
      const connection: Connection = new Connection(attempt.url.href, this.#hello(attempt, login), {
        opened: (sessionPresent) => {
          openedAtMillis = performance.now();
          this.#opened(connection, sessionPresent, moved);
        },
        received: (packet) => this.#subscriptions.received(packet, connection),
        ended: (ending) => this.#ended(attempt, ending, openedAtMillis),
      });
      this.#connection = connection;
    } catch (cause) {
      // Browsers throw for some URLs, such as ws: on a page with https.
      const error = cause instanceof SkipcastError ? cause : new SkipcastError('refused', String(cause), { cause });
      this.#ended(attempt, { error }, undefined);
    }
  }

  #hello({ wish }: Attempt, login: Hello['login']): Hello {
    const topic = wish !== 'none' && (this.#options.placeBy ?? this.#subscriptions.firstTopic);
    return {
      clientId: this.clientId,
      cleanStart: !this.#hasSession,
      sessionExpirySeconds: this.#sessionExpirySeconds,
      login,
      properties: topic ? { 'skipcast-placement': topic, ...(wish === 'stay' && { 'skipcast-stay': '1' }) } : {},
    };
  }

  #opened(connection: Connection, sessionPresent: boolean, moved: boolean): void {
    clearTimeout(this.#firstConnectionTimer);
    this.#hasSession = true;
    this.#credentials.connected(connection);
    this.#subscriptions.connected(connection, sessionPresent && !this.#sessionInDoubt);
    this.#sessionInDoubt = false;
    this.#outbox.connected(connection);
    this.#setStatus({ state: 'connected', url: connection.url, moved });
  }

  #ended({ url }: Attempt, { error, reference, sessionInDoubt }: Ending, openedAtMillis: number | undefined): void {
    if (this.#status.state === 'closed') return;
    const wasOpen = openedAtMillis !== undefined;
    this.#connection = undefined;
    if (sessionInDoubt) this.#sessionInDoubt = true;
    this.#credentials.disconnected(error);
    if (wasOpen) {
      this.#subscriptions.disconnected(error);
      this.#outbox.disconnected(error);
      this.#policy.lasted(performance.now() - openedAtMillis);
    }
    const failure = because(`${wasOpen ? 'lost the connection' : 'cannot connect'} to ${url.host}`, error);
    if (this.#isFinal(error)) {
      this.#end(failure);
      return;
    }
    const redirected = reference !== undefined && this.#policy.redirected(reference);
    if (reference === undefined) this.#policy.failed();
    this.#reconnectTimer = after(this.#policy.next.delayMillis, () => this.#connect(wasOpen && redirected));
    if (reference === undefined) {
      this.#setStatus({ state: 'reconnecting', error: failure });
    } else if (!redirected) {
      const why = 'its host is not in allowHosts, or it has no TLS';
      this.#report(new SkipcastError('refused', `the client stays unplaced, and does not go to ${reference}: ${why}`));
    }
  }

  #isFinal({ code }: SkipcastError): boolean {
    if (code === 'not-authorized') return !this.#hasSession || !this.#credentials.renewable;
    return code === 'taken-over' || (code === 'refused' && !this.#hasSession);
  }

  #giveUp(timeoutMillis: number): void {
    const status = this.#status;
    const last = status.state === 'reconnecting' ? status.error : new SkipcastError('unavailable', 'no answer');
    this.#end(because(`gave up after ${timeoutMillis} ms`, last));
  }

  #end(error?: SkipcastError): void {
    if (this.#status.state === 'closed') return;
    clearTimeout(this.#firstConnectionTimer);
    clearTimeout(this.#reconnectTimer);
    this.#connection?.endSession();
    const cause = error ?? closed();
    this.#credentials.disconnected(cause);
    this.#subscriptions.close(cause);
    this.#outbox.abandon(cause);
    this.#setStatus(error ? { state: 'closed', error } : { state: 'closed' });
    if (error) this.#report(error);
  }

  #checkOpen(what: string): void {
    if (this.#status.state === 'closed') throw because(what, this.#status.error ?? closed());
    if (this.#closing) throw because(what, closed());
  }

  #setStatus(status: Status): void {
    this.#status = status;
    try {
      this.#options.onStatus?.(status);
    } catch (cause) {
      this.#report(callbackFailed('onStatus', cause));
    }
  }

  /** In a task of its own, so that a listener that throws or closes the client interrupts nothing. */
  #report(error: SkipcastError): void {
    queueMicrotask(() => (this.#options.onError ?? console.error)(error));
  }
}

function closed(): SkipcastError {
  return new SkipcastError('closed', 'the client is closed');
}
