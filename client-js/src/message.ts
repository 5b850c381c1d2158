import type { IPublishPacket } from 'mqtt';
import type { Message } from './types.js';

const utf8 = new TextDecoder();

export function firstProperty(packet: IPublishPacket, name: string): string | undefined {
  return [packet.properties?.userProperties?.[name]].flat()[0];
}

export function subscriptionIds(packet: IPublishPacket): number[] {
  return [packet.properties?.subscriptionIdentifier ?? []].flat();
}

/** With a cursor, that is the packet's first property of the name, and none of the message's own. */
export function toMessage(packet: IPublishPacket, cursor: string | undefined): Message {
  // A copy, since the packet's bytes are a view of a whole frame.
  const payload = new Uint8Array(packet.payload as Uint8Array);
  const properties = Object.entries(packet.properties?.userProperties ?? {}).flatMap(([name, values]) =>
    [values]
      .flat()
      .slice(name === 'cursor' && cursor !== undefined ? 1 : 0)
      .map((value) => [name, value]),
  );
  return {
    topic: packet.topic,
    payload,
    retained: packet.retain,
    cursor,
    properties: Object.fromEntries(properties),
    text: () => utf8.decode(payload),
    json: () => JSON.parse(utf8.decode(payload)),
  };
}
