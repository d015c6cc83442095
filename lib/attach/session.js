// The inspector's protocol for one thread, over any transport.

const { EventEmitter } = require('node:events');
const { attachError } = require('./error.js');

/** Emits each notification under the name of its method. */
class Session extends EventEmitter {
  #send;
  #lastId = 0;
  /** @type {Map<number, { method: string, resolve: (result: any) => void, reject: (error: Error) => void }>} */
  #pending = new Map();
  #ending = new AbortController();
  /** Aborts when the session ends, with the error that says why. */
  ended = this.#ending.signal;

  /** @param {(text: string) => void} send */
  constructor(send) {
    super();
    this.#send = send;
  }

  /**
   * Node handles requests in their order, so one need not be awaited before the next is posted.
   * @param {string} method
   * @param {object} [params]
   * @returns {Promise<any>}
   */
  post(method, params) {
    const reply = new Promise((resolve, reject) => {
      this.ended.throwIfAborted();
      this.#pending.set(++this.#lastId, { method, resolve, reject });
      this.#send(JSON.stringify({ id: this.#lastId, method, params }));
    });
    reply.catch(() => {});
    return reply;
  }

  /**
   * Posts a request that runs code, and gives the remote object that results.
   * @param {'Runtime.evaluate' | 'Runtime.callFunctionOn'} method
   * @param {object} params
   */
  async run(method, params) {
    const { result, exceptionDetails } = await this.post(method, { silent: true, ...params });
    if (exceptionDetails) throw attachError(`the target threw ${result?.description ?? exceptionDetails.text}`);
    return result;
  }

  /**
   * Calls a function in the target. It can use only its arguments and the target's globals.
   * @template {any[]} Args
   * @template Result
   * @param {(...args: Args) => Result} fn
   * @param {Args} args
   * @returns {Promise<Result>}
   */
  async call(fn, ...args) {
    const expression = `(${fn})(...${JSON.stringify(args)})`;
    return (await this.run('Runtime.evaluate', { expression, returnByValue: true, includeCommandLineAPI: true })).value;
  }

  /** @param {string} text */
  receive(text) {
    const { id, method, params, result, error } = JSON.parse(text);
    const request = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) request?.reject(attachError(`the target refused ${request.method}: ${error.message}`));
    else if (request) request.resolve(result);
    else if (method?.includes('.')) this.emit(method, params);
  }

  /** @param {Error} reason */
  end(reason) {
    this.#ending.abort(reason);
    for (const { reject } of this.#pending.values()) reject(this.ended.reason);
    this.#pending.clear();
  }
}

module.exports = { Session };
