/** @import { Category, FunctionRow } from '../../index.js' */

/** @type {FunctionRow[]} One row with an alias stays, for the reason that `specimens` in tree.js gives. */
const specimens = [];

/** Makes rows out of the columns that Rust sends, for the functions that are asked for. */
class FunctionTable {
  #columns;
  #aliasOf;
  /** @type {[string[], (string | null)[], string[], string[], Category[]]} */
  #strings;
  /** @type {FunctionRow[]} */
  #shared;

  /**
   * @param {import('../../dist/addon.js').FunctionColumns} columns
   * @param {(id: number) => string | null} aliasOf It may read a file, so it is asked one row at a time.
   */
  constructor(columns, aliasOf) {
    this.#aliasOf = aliasOf;
    this.#columns = columns;
    this.#strings = JSON.parse(columns.strings);
    this.#shared = new Array(columns.own.length);
  }

  /** @returns {Record<string, string[]>} Every text of each field that a matcher can test. */
  texts() {
    const [name, , file, packages, category] = this.#strings;
    return { name, file, package: packages, category };
  }

  /** @param {unknown} id */
  has(id) {
    return typeof id === 'number' && Number.isInteger(id) && id > 0 && id < this.#shared.length;
  }

  /**
   * @param {number} id
   * @returns {FunctionRow}
   */
  row(id) {
    const [names, deoptReasons, files, packages, categories] = this.#strings;
    const columns = this.#columns;
    /** @type {FunctionRow} */
    const row = {
      id,
      name: names[id],
      file: columns.file[id] === 0 ? null : files[columns.file[id] - 1],
      line: columns.line[id] || null,
      column: columns.column[id] || null,
      package: packages[columns.package[id]],
      category: categories[columns.category[id]],
      self: columns.own[id],
      total: columns.total[id],
      samples: columns.samples[id],
      deoptReason: deoptReasons[id],
    };
    const alias = row.name === '(anonymous)' && this.#aliasOf(id);
    if (alias) row.alias = alias;
    return row;
  }

  /**
   * One frozen row for all the nodes and calls of a function.
   * @param {number} id
   */
  sharedRow(id) {
    if (!this.#shared[id]) {
      this.#shared[id] = Object.freeze(this.row(id));
      if (this.#shared[id].alias) specimens[0] = this.#shared[id];
    }
    return this.#shared[id];
  }
}

exports.FunctionTable = FunctionTable;
