const TASK_OVERHEAD_BYTES = 200;

export interface Task {
  readonly bytes: number;
  /** True if the broker sends it again unless it is acknowledged on this connection. */
  readonly redelivered?: boolean;
  /** It must not throw. */
  run(): unknown;
}

/** Runs the application's handlers one at a time, in the order in which their messages came. */
export class Inbox {
  readonly #limitBytes: number;
  #tasks: Task[] = [];
  #bytes = 0;
  #running = false;

  constructor(limitBytes: number) {
    this.#limitBytes = limitBytes;
  }

  get full(): boolean {
    return this.#bytes >= this.#limitBytes;
  }

  add(task: Task): void {
    this.#tasks.push(task);
    this.#bytes += task.bytes + TASK_OVERHEAD_BYTES;
    if (!this.#running) void this.#run();
  }

  /** The next connection brings these again, so they would be handled twice, and pile up behind a slow handler. */
  disconnected(): void {
    for (const task of this.#tasks) {
      if (task.redelivered) this.#bytes -= task.bytes + TASK_OVERHEAD_BYTES;
    }
    this.#tasks = this.#tasks.filter((task) => !task.redelivered);
  }

  async #run(): Promise<void> {
    this.#running = true;
    // No handler runs inside MQTT.js's reading of a packet.
    await undefined;
    for (let task = this.#tasks.shift(); task; task = this.#tasks.shift()) {
      await task.run();
      this.#bytes -= task.bytes + TASK_OVERHEAD_BYTES;
    }
    this.#running = false;
  }
}
