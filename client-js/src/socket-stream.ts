import WebSocket from '#websocket';

/** MQTT.js's packet reader. */
interface Reader {
  write(bytes: Uint8Array): unknown;
  end(done: () => void): unknown;
}

const utf8 = new TextEncoder();

/**
 * A WebSocket as the stream that MQTT.js reads and writes. MQTT.js's own streams throw away what is unread when the socket
 * closes. In a move, that is the last acknowledgements and the address to go to. This one closes only once all is read.
 */
export class SocketStream {
  readonly #socket: InstanceType<typeof WebSocket>;
  readonly #closeListeners = new Set<() => void>();
  #reader: Reader | undefined;
  #unsent: Uint8Array[] = [];
  #ended = false;
  /** Whether any bytes have gone out. */
  hasSent = false;
  /** Why the socket failed. Browsers do not tell. */
  failure: string | undefined;

  constructor(url: string) {
    this.#socket = new WebSocket(url, 'mqtt');
    this.#socket.binaryType = 'arraybuffer';
    this.#socket.onopen = () => this.#flush();
    this.#socket.onmessage = ({ data }) => this.#ended || this.#reader?.write(new Uint8Array(data));
    this.#socket.onerror = (event) => {
      if (!this.#ended && 'message' in event && event.message) this.failure = String(event.message);
    };
    this.#socket.onclose = () => this.destroy();
  }

  pipe(reader: Reader): void {
    this.#reader = reader;
  }

  /** MQTT.js writes a packet in many pieces. All those of one task go in one frame. */
  write(piece: Uint8Array | string): boolean {
    if (!this.#ended && this.#unsent.push(typeof piece === 'string' ? utf8.encode(piece) : piece) === 1) {
      queueMicrotask(() => this.#flush());
    }
    return true;
  }

  /** What the socket has yet to send. */
  get bufferedBytes(): number {
    return this.#socket.bufferedAmount;
  }

  /** It does not wait for the peer's answer, which a dead network would never bring. */
  destroy(): void {
    if (this.#ended) return;
    this.#flush();
    this.#ended = true;
    this.#socket.close();
    this.#reader?.end(() => {
      for (const listener of [...this.#closeListeners]) listener();
    });
  }

  on(event: string, listener: () => void): void {
    if (event === 'close') this.#closeListeners.add(listener);
  }

  removeListener(_event: string, listener: () => void): void {
    this.#closeListeners.delete(listener);
  }

  setMaxListeners(): void {}

  #flush(): void {
    if (this.#socket.readyState !== WebSocket.OPEN || this.#unsent.length === 0) return;
    const frame = new Uint8Array(this.#unsent.reduce((bytes, piece) => bytes + piece.length, 0));
    let offset = 0;
    for (const piece of this.#unsent) {
      frame.set(piece, offset);
      offset += piece.length;
    }
    this.#unsent = [];
    this.hasSent = true;
    this.#socket.send(frame);
  }
}
