// Handles orders, with two faults of memory: `addLine` copies the list each time, and `remember` never forgets.

exports.seen = new Map();

function addLine(lines, line) {
  return [...lines, line];
}

function remember(id, lines) {
  exports.seen.set(id, lines);
}

function handle(id) {
  let lines = [];
  for (let line = 0; line < 300; line++) lines = addLine(lines, line);
  remember(id, lines);
}

for (let id = 0; id < 1000; id++) handle(id);
