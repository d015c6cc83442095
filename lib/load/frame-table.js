/** @typedef {{ functionName?: any, url?: any, lineNumber?: any, columnNumber?: any, bailoutReason?: any, scriptId?: any }} Frame */

const MOST_SLOT_BITS = 14;
const PROBES = 4;

/** @param {unknown} value */
const isText = (value) => value === undefined || typeof value === 'string';
/** @param {unknown} value */
const isWhole = (value) => value === undefined || Number.isSafeInteger(value);

/**
 * Numbers the distinct call frames of a profile. Hashing their strings would cost more than all the rest of
 * packing, so a frame is looked up by its position, and by its text only after too many hash collisions.
 */
class FrameTable {
  /** The names, URLs and reasons. */
  texts = [''];
  /** @type {number[]} For each frame: the indexes of its name, URL and reason in `texts`, its line, its column and its script id. */
  rows = [];
  /** @type {Map<string, number>} */
  #sharedTexts = new Map();
  #lastShared = 0;
  /** @type {Frame[]} */
  #frames = [];
  /** Each slot of this hash table holds an index in `#frames` plus one, or 0 if it is empty. */
  #slots;
  #shift;
  /** @type {Map<string, number>} */
  #collisions = new Map();

  /** @param {number} nodeCount A small profile gets a small table, which is quicker to make. */
  constructor(nodeCount) {
    const bits = Math.min(34 - Math.clz32(Math.min(nodeCount, 1 << MOST_SLOT_BITS)), MOST_SLOT_BITS);
    this.#slots = new Uint32Array((1 << bits) + PROBES);
    this.#shift = 32 - bits;
  }

  /**
   * @param {Frame} frame
   * @returns {number} The frame's index, or -1 if a member has the wrong type.
   */
  indexOf(frame) {
    const { functionName, url, lineNumber, columnNumber, bailoutReason } = frame;
    if (typeof functionName !== 'string' || !(typeof lineNumber === 'number' || lineNumber === undefined)) return -1;
    const column = typeof columnNumber === 'number' ? columnNumber : 0;
    const mixed = Math.imul(lineNumber ?? 0, 0x9e3779b1) ^ Math.imul(column + (functionName.length << 12), 0x85ebca6b);
    for (let probe = 0; probe < PROBES; probe++) {
      const slot = (mixed >>> this.#shift) + probe;
      const index = this.#slots[slot] - 1;
      if (index < 0) {
        const added = this.#add({ functionName, url, lineNumber, columnNumber, bailoutReason }, frame.scriptId);
        this.#slots[slot] = added + 1;
        return added;
      }
      const known = this.#frames[index];
      if (
        known.lineNumber === lineNumber &&
        known.columnNumber === columnNumber &&
        known.functionName === functionName &&
        known.url === url &&
        known.bailoutReason === bailoutReason
      ) {
        return index;
      }
    }
    return this.#byText({ functionName, url, lineNumber, columnNumber, bailoutReason }, frame.scriptId);
  }

  /**
   * @param {Frame} frame
   * @param {unknown} scriptId
   */
  #byText(frame, scriptId) {
    if (!isValid(frame)) return -1;
    const text = JSON.stringify(frame);
    const index = this.#collisions.get(text) ?? this.#add(frame, scriptId);
    // A Map has a size limit. Frames beyond it may be added twice, which is slower but still correct.
    if (this.#collisions.size < 1 << 23) this.#collisions.set(text, index);
    return index;
  }

  /**
   * @param {Frame} frame
   * @param {unknown} scriptId It plays no part in telling frames apart.
   */
  #add(frame, scriptId) {
    if (!isValid(frame)) return -1;
    const { functionName, url = '', bailoutReason = '', lineNumber = -1, columnNumber = -1 } = frame;
    const name = this.texts.push(functionName) - 1;
    const script = typeof scriptId === 'string' || typeof scriptId === 'number' ? Number(scriptId) : 0;
    this.rows.push(name, this.#shared(url), this.#shared(bailoutReason), lineNumber, columnNumber, script);
    return this.#frames.push(frame) - 1;
  }

  /** @param {string} text A URL or reason. Many frames share it, and it is usually that of the previous frame. */
  #shared(text) {
    if (text === '') return 0;
    if (text !== this.texts[this.#lastShared]) {
      this.#lastShared = this.#sharedTexts.get(text) ?? this.texts.push(text) - 1;
      this.#sharedTexts.set(text, this.#lastShared);
    }
    return this.#lastShared;
  }
}

/** @param {Frame} frame */
function isValid(frame) {
  return isText(frame.url) && isText(frame.bailoutReason) && isWhole(frame.lineNumber) && isWhole(frame.columnNumber);
}

module.exports = { FrameTable };
