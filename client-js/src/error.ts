/** What went wrong, for code to act on. The message says it for people. */
export type ErrorCode =
  /** An argument or an option is wrong. */
  | 'invalid'
  /** The credentials were refused, or lack a right. */
  | 'not-authorized'
  /** The broker refused a request that would fail again. */
  | 'refused'
  /** No broker answers, or it cannot do this just now. */
  | 'unavailable'
  /** A buffer is full, as `bufferBytes` sets it. */
  | 'buffer-full'
  /** A subscription with no `onGap` has missed messages. */
  | 'gap'
  /** A handler, a cursor store or the token callback threw the error's `cause`. */
  | 'callback-failed'
  /** Another client connected with the same id. */
  | 'taken-over'
  | 'closed';

export class SkipcastError extends Error {
  override readonly name = 'SkipcastError';
  readonly code: ErrorCode;
  /** MQTT 5's reason code, if the broker gave one. */
  readonly reasonCode: number | undefined;

  constructor(code: ErrorCode, message: string, details: { cause?: unknown; reasonCode?: number | undefined } = {}) {
    super(message, 'cause' in details ? { cause: details.cause } : {});
    this.code = code;
    this.reasonCode = details.reasonCode;
  }
}

export function callbackFailed(callback: string, cause: unknown): SkipcastError {
  const why = cause instanceof Error ? cause.message : String(cause);
  return new SkipcastError('callback-failed', `${callback} failed: ${why}`, { cause });
}

/** The same error, with what it prevented in front. */
export function because(what: string, error: SkipcastError): SkipcastError {
  return new SkipcastError(error.code, `${what}: ${error.message}`, { cause: error, reasonCode: error.reasonCode });
}
