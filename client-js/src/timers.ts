/** Past this, `setTimeout` would fire at once. */
const MAX_DELAY_MILLIS = 2 ** 31 - 1;

export type Timer = ReturnType<typeof setTimeout>;

export function after(millis: number, task: () => void): Timer {
  return setTimeout(task, Math.min(millis, MAX_DELAY_MILLIS));
}

/** The result of the work, or of `late` once the time is up. */
export async function within<T>(millis: number, work: T | Promise<T>, late: () => T): Promise<T> {
  let timer: Timer | undefined;
  const timeUp = new Promise<void>((resolve) => {
    timer = after(millis, resolve);
  });
  try {
    return await Promise.race([work, timeUp.then(late)]);
  } finally {
    clearTimeout(timer);
  }
}
