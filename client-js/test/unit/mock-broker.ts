import { on, once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { TestContext } from 'node:test';
import { generate, type IConnackPacket, type IConnectPacket, type Packet, parser } from 'mqtt-packet';
import { type WebSocket, WebSocketServer } from 'ws';

const MQTT_5 = { protocolVersion: 5 };

/** One connection to the mock, which says only what its test tells it to. */
export class Peer {
  readonly #socket: WebSocket;
  readonly #packets: AsyncIterator<Packet[]>;
  hello!: IConnectPacket;

  constructor(socket: WebSocket) {
    const reader = parser(MQTT_5);
    this.#socket = socket;
    this.#packets = on(reader, 'packet');
    socket.on('message', (bytes: Buffer) => reader.parse(bytes));
  }

  async expect<C extends Packet['cmd']>(cmd: C): Promise<Extract<Packet, { cmd: C }>> {
    const [packet] = (await this.#packets.next()).value;
    if (packet.cmd !== cmd) throw new Error(`expected ${cmd}, but got ${packet.cmd}`);
    return packet;
  }

  /** Answers the next SUBSCRIBE, and gives it. */
  async grant(cursor?: string) {
    const request = await this.expect('subscribe');
    const properties = cursor ? { userProperties: { cursor } } : {};
    this.send({ cmd: 'suback', messageId: request.messageId, granted: [1], properties });
    return request.properties;
  }

  send(...packets: Packet[]): void {
    for (const packet of packets) this.#socket.send(generate(packet, MQTT_5));
  }

  sendInOneFrame(...packets: Packet[]): void {
    this.#socket.send(Buffer.concat(packets.map((packet) => generate(packet, MQTT_5))));
  }

  hangUp(): void {
    this.#socket.close();
  }
}

/** For what a real broker cannot be made to do at a chosen moment. */
export async function mockBroker(test: TestContext) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket) => server.emit('peer', new Peer(socket)));
  const peers = on(server, 'peer');
  await once(server, 'listening');
  test.after(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/mqtt`,
    async hear(): Promise<Peer> {
      const [peer]: [Peer] = (await peers.next()).value;
      peer.hello = await peer.expect('connect');
      return peer;
    },
    async accept(connack: Partial<IConnackPacket> = {}): Promise<Peer> {
      const peer = await this.hear();
      peer.send({ cmd: 'connack', reasonCode: 0, sessionPresent: !peer.hello.clean, ...connack });
      return peer;
    },
  };
}
