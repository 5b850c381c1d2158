import mqtt, { type IConnackPacket, type IPublishPacket, type IStream, type MqttClient, type Packet } from 'mqtt';
import { SkipcastError } from './error.js';
import { Reason, refusal } from './reasons.js';
import { SocketStream } from './socket-stream.js';

const KEEP_ALIVE_SECONDS = 30;
const CONNACK_MILLIS = 15_000;
/** The QoS 1 messages that the broker may send ahead of the handlers. */
const RECEIVE_MAXIMUM = 256;
const PUBACK = 0x40;
/** DISCONNECT with a Session Expiry Interval of 0. */
const END_SESSION = Uint8Array.of(0xe0, 7, 0, 5, 0x11, 0, 0, 0, 0);
/** Given an error, MQTT.js reads on without acknowledging. It has no other way to acknowledge later. */
const ACKNOWLEDGE_LATER = new Error('the inbox acknowledges');

type Properties = Record<string, string>;

export interface Hello {
  clientId: string;
  cleanStart: boolean;
  sessionExpirySeconds: number;
  login: { username?: string; password?: string };
  properties: Properties;
}

export interface Outgoing {
  topic: string;
  payload: Uint8Array;
  qos: 0 | 1;
  retain: boolean;
  properties: Properties;
}

export interface SubscribeRequest {
  filter: string;
  qos: 0 | 1;
  /** The subscription identifier, which its messages carry. */
  id: number;
  properties: Properties;
}

export interface Ending {
  error: SkipcastError;
  /** The Server Reference, if the broker sent the client elsewhere. */
  reference?: string | undefined;
  /** The broker may have begun a new session, and `opened` has not said so. */
  sessionInDoubt?: boolean;
}

export interface ConnectionListener {
  opened(sessionPresent: boolean): void;
  received(packet: IPublishPacket): void;
  /** Always the last call, whether or not it opened. */
  ended(ending: Ending): void;
}

/** One socket's worth of MQTT.js. A request that has no answer when the connection ends is never answered. */
export class Connection {
  readonly url: string;
  readonly #stream: SocketStream;
  readonly #mqtt: MqttClient;
  readonly #answers = new Map<number | undefined, (packet: Packet) => void>();
  #connack: IConnackPacket | undefined;
  #opened = false;
  #ending: Ending | undefined;

  constructor(url: string, hello: Hello, listener: ConnectionListener) {
    this.url = url;
    this.#stream = new SocketStream(url);
    this.#mqtt = new mqtt.MqttClient(() => this.#stream as unknown as IStream, {
      protocolVersion: 5,
      clientId: hello.clientId,
      clean: hello.cleanStart,
      ...hello.login,
      keepalive: KEEP_ALIVE_SECONDS,
      connectTimeout: CONNACK_MILLIS,
      reconnectPeriod: 0,
      resubscribe: false,
      writeCache: false,
      properties: {
        sessionExpiryInterval: hello.sessionExpirySeconds,
        receiveMaximum: RECEIVE_MAXIMUM,
        ...userProperties(hello.properties),
      },
    });
    this.#mqtt.handleMessage = (packet, readOn) => {
      listener.received(packet);
      readOn(ACKNOWLEDGE_LATER);
    };
    this.#mqtt.on('packetreceive', (packet) => this.#read(packet));
    this.#mqtt.on('connect', ({ sessionPresent }) => {
      if (this.#ending) return;
      this.#opened = true;
      listener.opened(sessionPresent);
    });
    this.#mqtt.on('error', (cause) => {
      this.#ending ??= { error: new SkipcastError('unavailable', cause.message.toLowerCase(), { cause }) };
      this.#stream.destroy();
    });
    this.#mqtt.once('close', () => {
      const why = this.#stream.failure ?? (this.#connack ? 'the connection broke' : 'no broker accepted the WebSocket');
      this.#ending ??= { error: new SkipcastError('unavailable', why) };
      listener.ended({ ...this.#ending, sessionInDoubt: this.#isSessionInDoubt(this.#ending) });
    });
  }

  /** How many unacknowledged publishes the broker takes. MQTT.js does not keep to that itself. */
  get receiveMaximum(): number {
    return this.#connack?.properties?.receiveMaximum ?? 0xffff;
  }

  get bufferedBytes(): number {
    return this.#stream.bufferedBytes;
  }

  publish({ topic, payload, qos, retain, properties }: Outgoing, done: (error?: SkipcastError) => void): void {
    const options = { qos, retain, properties: userProperties(properties) };
    this.#mqtt.publish(topic, payload as Buffer, options, (error, answer) => {
      if (!error) done();
      else if (answer?.cmd === 'puback') done(refusal(answer.reasonCode ?? 0, answer.properties?.reasonString));
      else if (error.message.startsWith('Publish refused')) done(new SkipcastError('refused', error.message));
    });
  }

  /** `done` runs before the subscription's first message is received, which MQTT.js's own callback does not. */
  subscribe({ filter, qos, id, properties }: SubscribeRequest, done: (error?: SkipcastError, cursor?: string) => void) {
    this.#mqtt.subscribe(filter, { qos, properties: { subscriptionIdentifier: id, ...userProperties(properties) } });
    this.#onAnswer((answer) => {
      if (answer.cmd !== 'suback') return;
      const code = Number(answer.granted[0]);
      if (code >= Reason.firstFailure) done(refusal(code, answer.properties?.reasonString));
      else done(undefined, [answer.properties?.userProperties?.cursor].flat()[0]);
    });
  }

  unsubscribe(filter: string, done: () => void): void {
    this.#mqtt.unsubscribe(filter);
    this.#onAnswer(done);
  }

  acknowledge({ qos, messageId = 0 }: IPublishPacket): void {
    if (qos > 0) this.#stream.write(Uint8Array.of(PUBACK, 2, messageId >> 8, messageId & 0xff));
  }

  endSession(): void {
    this.#ending ??= { error: new SkipcastError('closed', 'the client is closed') };
    this.#stream.write(END_SESSION);
    this.#stream.destroy();
  }

  #isSessionInDoubt({ error }: Ending): boolean {
    if (this.#connack) return !this.#opened && !this.#connack.sessionPresent;
    return this.#stream.hasSent && !error.reasonCode;
  }

  #onAnswer(handler: (packet: Packet) => void): void {
    this.#answers.set(this.#mqtt.getLastMessageId(), handler);
  }

  #read(packet: Packet): void {
    if (packet.cmd === 'suback' || packet.cmd === 'unsuback') {
      const handler = this.#answers.get(packet.messageId);
      this.#answers.delete(packet.messageId);
      handler?.(packet);
    } else if (packet.cmd === 'connack' && !packet.reasonCode) {
      this.#connack = packet;
    } else if (packet.cmd === 'connack' || packet.cmd === 'disconnect') {
      const code = packet.reasonCode || Reason.unspecified;
      const redirects = code === Reason.useAnotherServer || code === Reason.serverMoved;
      this.#ending ??= {
        error: refusal(code, packet.properties?.reasonString),
        reference: redirects ? packet.properties?.serverReference : undefined,
      };
      this.#stream.destroy();
    }
  }
}

/** MQTT.js cannot write an empty set of them. */
function userProperties(properties: Properties): { userProperties?: Properties } {
  return Object.keys(properties).length === 0 ? {} : { userProperties: properties };
}
