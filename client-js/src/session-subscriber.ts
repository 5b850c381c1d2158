import type { IPublishPacket } from 'mqtt';
import type { Connection } from './connection.js';
import { toMessage } from './message.js';
import { Subscriber } from './subscriber.js';

/** A subscription without `from`. The session keeps it, and its QoS 1 messages, while the client moves or is away. */
export class SessionSubscriber extends Subscriber {
  #inSession = false;
  #dropping = false;

  connected(connection: Connection, sessionKept: boolean): void {
    this.connection = connection;
    if (this.#inSession && !sessionKept) {
      this.#inSession = false;
      this.gap = 'the session may have ended while the client was away';
    }
    if (!this.#inSession) this.ask();
  }

  received(packet: IPublishPacket): (() => Promise<void>) | undefined {
    // The broker sends only so many messages at QoS 1 before it waits for an acknowledgement. QoS 0 has no such brake.
    if (packet.qos === 0 && this.context.inbox.full) {
      this.#drop();
      return undefined;
    }
    const message = toMessage(packet, undefined);
    return async () => {
      if (!this.closed) await this.handle(message);
    };
  }

  protected ask(): void {
    this.connection?.subscribe(this.request, (error) => {
      this.#inSession = !error;
      if (error) this.refused(error);
      else this.granted();
    });
  }

  #drop(): void {
    if (this.#dropping) return;
    this.#dropping = true;
    const run = () => {
      this.#dropping = false;
      this.gap = 'the handlers fell more than bufferBytes behind, and messages at QoS 0 were dropped';
      this.tellGap();
    };
    this.context.inbox.add({ bytes: 0, run });
  }
}
