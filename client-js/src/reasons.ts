import mqtt from 'mqtt';
import { type ErrorCode, SkipcastError } from './error.js';

/** The reason codes of MQTT 5 that the client acts on. */
export const Reason = {
  firstFailure: 0x80,
  unspecified: 0x80,
  malformedPacket: 0x81,
  protocolError: 0x82,
  badCredentials: 0x86,
  notAuthorized: 0x87,
  serverUnavailable: 0x88,
  serverBusy: 0x89,
  shuttingDown: 0x8b,
  keepAliveTimeout: 0x8d,
  takenOver: 0x8e,
  filterInvalid: 0x8f,
  topicInvalid: 0x90,
  packetTooLarge: 0x95,
  rateTooHigh: 0x96,
  quotaExceeded: 0x97,
  useAnotherServer: 0x9c,
  serverMoved: 0x9d,
  connectionRateExceeded: 0x9f,
  credentialsExpired: 0xa0,
} as const;

const CODES = new Map<number, ErrorCode>([
  [Reason.badCredentials, 'not-authorized'],
  [Reason.notAuthorized, 'not-authorized'],
  [Reason.credentialsExpired, 'not-authorized'],
  [Reason.takenOver, 'taken-over'],
  [Reason.unspecified, 'unavailable'],
  [Reason.serverUnavailable, 'unavailable'],
  [Reason.serverBusy, 'unavailable'],
  [Reason.shuttingDown, 'unavailable'],
  [Reason.keepAliveTimeout, 'unavailable'],
  [Reason.rateTooHigh, 'unavailable'],
  [Reason.quotaExceeded, 'unavailable'],
  [Reason.useAnotherServer, 'unavailable'],
  [Reason.serverMoved, 'unavailable'],
  [Reason.connectionRateExceeded, 'unavailable'],
]);

const BAD_PACKET: readonly (number | undefined)[] = [
  Reason.malformedPacket,
  Reason.protocolError,
  Reason.filterInvalid,
  Reason.topicInvalid,
  Reason.packetTooLarge,
];

const GAP_PREFIX = 'gap: ';

export function refusal(reasonCode: number, reasonString: string | undefined): SkipcastError {
  if (reasonString?.startsWith(GAP_PREFIX)) {
    return new SkipcastError('gap', reasonString.slice(GAP_PREFIX.length), { reasonCode });
  }
  const names: Record<number, string> = mqtt.ReasonCodes;
  const why = reasonString ?? names[reasonCode]?.toLowerCase() ?? `reason code ${reasonCode}`;
  return new SkipcastError(CODES.get(reasonCode) ?? 'refused', why, { reasonCode });
}

/** Whether a connection ended over a packet that would end the next one too, were it sent again. */
export function isBadPacket(error: SkipcastError): boolean {
  return BAD_PACKET.includes(error.reasonCode);
}
