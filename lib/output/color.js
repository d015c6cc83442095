/** @param {NodeJS.WriteStream} [stream] */
const usesColor = (stream = process.stdout) => Boolean(stream.isTTY) && !process.env.NO_COLOR && stream.hasColors();

module.exports = { usesColor };
